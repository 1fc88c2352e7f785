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

struct TreeFile {
  std::optional<Header> header;
  std::optional<Table> theirs;
  std::string error;
};

TreeFile read_tree_file(const Tree& tree, const std::string& family, Precision precision) {
  const fs::path file = header_path(tree.folder, family, precision);
  if (!fs::exists(file)) return {};
  const auto parse = [&](const std::string& text) {
    return parse_header(text, tree.folder, family, precision, *tree.dialect);
  };
  try {
    const std::string text = read_text(file, kMaxHeaderBytes);
    if (text.find("\n>>>>>>>") == std::string::npos) return {parse(text), std::nullopt, ""};
    return {parse(side_of(text, '<')), parse(side_of(text, '=')).table, ""};
  } catch (const Error& error) {
    return {std::nullopt, std::nullopt, error.what()};
  }
}

void join_tree(Tree& tree, Header header) {
  const Table& table = header.table;
  const fs::path file = header_path(tree.folder, table.family, table.precision);
  if (header.needs_migration) ask_for_migration(file);
  if (tree.kernel_set.empty()) tree.kernel_set = table.kernel_set;
  if (header.dialect != tree.dialect || table.kernel_set != tree.kernel_set) {
    throw Error("{} is of another dialect or kernel set than the rest of {}", file.string(),
                tree.folder.string());
  }
  if (tree.name_space.empty()) tree.name_space = header.name_space;
  auto& headers = tree.families[table.family];
  const Precision precision = table.precision;
  headers.emplace(precision, std::move(header));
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
  std::vector<TreeFile> files(families.size() * kPrecisions.size());
  const auto family_of = [&](std::size_t i) { return families[i / kPrecisions.size()]; };
  for_each_index(files.size(), [&](std::size_t i) {
    files[i] = read_tree_file(tree, family_of(i), kPrecisions[i % kPrecisions.size()]);
  });
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (!files[i].error.empty()) tree.unreadable.emplace(family_of(i), files[i].error);
  }
  for (TreeFile& file : files) {
    if (!file.header || tree.unreadable.contains(file.header->table.family)) continue;
    if (file.theirs)
      tree.conflicts[file.theirs->family].emplace(file.theirs->precision, *file.theirs);
    join_tree(tree, std::move(*file.header));
  }
  return tree;
}

}  // namespace hone
