#include "generator/fold/tree.hpp"

#include "base/error.hpp"
#include "base/parallel.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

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
  std::vector<std::optional<Header>> headers(families.size() * kPrecisions.size());
  for_each_index(headers.size(), [&](std::size_t i) {
    headers[i] = read_header(folder, families[i / kPrecisions.size()],
                             kPrecisions[i % kPrecisions.size()], dialect);
  });
  for (std::optional<Header>& header : headers) {
    if (header) join_tree(tree, std::move(*header));
  }
  return tree;
}

}  // namespace hone
