#include "generator/fold/tree.hpp"

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

// One side of a text with git's conflict markers: '<' is this branch's and '=' the other.
std::string side_of(const std::string& text, char side) {
  std::vector<std::string> lines = split(text, '\n');
  char within = '>';
  for (std::string& line : lines) {
    const bool is_marker = line.size() >= 7 &&
                           std::string_view("<|=>").find(line[0]) != std::string_view::npos &&
                           line.find_first_not_of(line[0]) >= 7;
    if (is_marker) within = line[0];
    if (is_marker || (within != '>' && within != side)) line = "\r";
  }
  std::erase(lines, "\r");
  return join(lines, "\n");
}

struct FamilyFiles {
  std::map<Precision, Header> headers;
  std::map<Precision, Table> theirs;
  std::string error;
};

FamilyFiles read_family_files(const fs::path& folder, const std::string& family,
                              const Dialect& dialect) {
  FamilyFiles files;
  for (const Precision precision : kPrecisions) {
    const fs::path file = header_path(folder, family, precision);
    if (!fs::exists(file)) continue;
    const auto parse = [&](const std::string& text) {
      return parse_header(text, folder, family, precision, dialect);
    };
    try {
      const std::string text = read_text(file, kMaxHeaderBytes);
      const bool has_conflict = text.find("\n>>>>>>>") != std::string::npos;
      files.headers[precision] = parse(has_conflict ? side_of(text, '<') : text);
      if (has_conflict) files.theirs[precision] = parse(side_of(text, '=')).table;
    } catch (const Error& error) {
      return {{}, {}, error.what()};
    }
  }
  return files;
}

// The first header gives the tree its kernel set and namespace.
void join_tree(Tree& tree, const Header& header) {
  const Table& table = header.table;
  const fs::path file = header_path(tree.folder, table.family, table.precision);
  if (header.needs_migration) ask_for_migration(file);
  if (tree.kernel_set.empty()) tree.kernel_set = table.kernel_set;
  if (header.dialect != tree.dialect || table.kernel_set != tree.kernel_set) {
    throw Error("{} is of another dialect or kernel set than the rest of {}", file.string(),
                tree.folder.string());
  }
  if (tree.name_space.empty()) tree.name_space = header.name_space;
}

}  // namespace

void ask_for_migration(const fs::path& file) {
  throw Error("{} is in an old form; rewrite it with hone-db migrate first", file.string());
}

Tree read_tree(const fs::path& folder, const Dialect& dialect, const std::string& kernel_set) {
  if (fs::exists(folder) && !fs::is_directory(folder)) {
    throw Error("{} is not a folder", folder.string());
  }
  Tree tree{folder, &dialect, kernel_set, "", {}};
  const std::vector<std::string> families = families_in(folder);
  std::vector<FamilyFiles> files(families.size());
  for_each_index(files.size(), [&](std::size_t i) {
    files[i] = read_family_files(folder, families[i], dialect);
  });
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (!files[i].error.empty()) {
      tree.unreadable[families[i]] = files[i].error;
      continue;
    }
    for (const auto& entry : files[i].headers) join_tree(tree, entry.second);
    tree.families[families[i]] = std::move(files[i].headers);
    tree.conflicts[families[i]] = std::move(files[i].theirs);
  }
  return tree;
}

}  // namespace hone
