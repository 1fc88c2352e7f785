#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "generator/fold/hone_dialect/hone_writer.hpp"
#include "generator/fold/table_fold.hpp"
#include "tables/header.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDefaultNamespace = "hone::database";
constexpr std::string_view kCopyBanner = "// Copied by hone-db. Do not edit.\n";

constexpr std::string_view kCppKeywords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t"
    " char32_t class compl concept const consteval constexpr constinit const_cast continue co_await"
    " co_return co_yield decltype default delete do double dynamic_cast else enum explicit export"
    " extern false float for friend goto if inline int long mutable namespace new noexcept not"
    " not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires"
    " return short signed sizeof static static_assert static_cast struct switch template this"
    " thread_local throw true try typedef typeid typename union unsigned using virtual void"
    " volatile wchar_t while xor xor_eq ";

void check_namespace(const std::string& name_space) {
  const std::vector<std::string> parts = split(name_space, ':');
  bool is_valid = parts.size() % 2 == 1;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const bool is_keyword = kCppKeywords.find(' ' + parts[i] + ' ') != std::string_view::npos;
    is_valid = is_valid && (i % 2 == 1 ? parts[i].empty() : is_identifier(parts[i]) && !is_keyword);
  }
  if (!is_valid) {
    throw UsageError("'{}' is not a C++ namespace such as app::tuning", printable(name_space));
  }
}

// A broken driver may get hundreds wrong. Then the header names only those that can be served.
void drop_unreachable_wrong_rows(Table& table, const Family* description) {
  constexpr std::size_t kFew = 16;
  const auto has_many = [](const Row& row) { return row.wrong.size() > kFew; };
  if (std::ranges::none_of(table.rows, has_many) || description == nullptr ||
      description->parameter_names() != table.parameter_names) {
    return;
  }
  std::set<Configuration> served = {description->fallback()};
  for (const Row& row : table.rows) {
    served.insert(row.values);
    served.insert(row.shortlist.begin(), row.shortlist.end());
    for (const auto& problem : row.problems) served.insert(problem.second);
  }
  for (Row& row : table.rows) {
    if (has_many(row))
      std::erase_if(row.wrong, [&](const auto& one) { return !served.contains(one.first); });
  }
}

class HoneFormat : public TreeFormat {
 public:
  Tree read(const GenerateOptions& options) const override {
    if (options.name_space) check_namespace(*options.name_space);
    Tree tree = read_tree(options.folder, kHoneDialect);
    // One index includes all tables, so none can be left aside.
    if (!tree.unreadable.empty()) throw Error("{}", tree.unreadable.begin()->second);
    tree.name_space =
        options.name_space.value_or(tree.name_space.empty() ? kDefaultNamespace : tree.name_space);
    return tree;
  }

  bool is_generated_whole() const override { return true; }

  Header new_header(const Tree& /*tree*/, Table table) const override {
    Header header;
    header.table = std::move(table);
    return header;
  }

  // In an order that leaves the tree compiling after each step.
  void plan_files(const Tree& tree, FamilyFolds& families, UpdatePlan& plan) const override {
    std::vector<Table> tables;
    std::vector<std::string> texts;
    std::vector<fs::path> emptied;
    for (const auto& [family, fold] : families) {
      for (const auto& [precision, table] : fold.tables) {
        const bool has_changed = table.report_to(plan);
        Table rows = table.surviving().table;
        std::ranges::copy(table.added(), std::back_inserter(rows.rows));
        if (table.has_devices() || (!has_changed && !rows.rows.empty())) {
          drop_unreachable_wrong_rows(rows, fold.columns.description());
          texts.push_back(
              with_comments(hone_header_text(rows, tree.name_space), table.header.comments));
          tables.push_back(std::move(rows));
        } else if (has_changed) {
          emptied.push_back(header_path(tree.folder, family, precision));
        }
      }
    }
    const fs::path index = tree.folder / "kernels" / "tables.hpp";
    if (tables.empty() && !fs::exists(index)) return;
    plan_lookup_copies(tree, plan);
    for (std::size_t i = 0; i < tables.size(); ++i) {
      plan_file(plan.files, header_path(tree.folder, tables[i].family, tables[i].precision),
                texts[i]);
    }
    plan_file(plan.files, index, hone_index_text(tables, tree.name_space));
    for (const fs::path& file : emptied) plan_file(plan.files, file, std::nullopt);
  }

 private:
  static void plan_lookup_copies(const Tree& tree, UpdatePlan& plan) {
    for (const auto& [name, source] : embedded_database()) {
      if (!name.starts_with("lookup") && name != "precision.hpp") continue;
      const fs::path file = tree.folder / name;
      const std::string text = fmt::format("{}{}", kCopyBanner, source);
      const std::string found = fs::exists(file) ? read_text(file, kMaxHeaderBytes) : text;
      if (found.starts_with(kCopyBanner)) {
        plan_file(plan.files, file, text);
      } else if (found.find("namespace hone::database") == std::string::npos) {
        throw Error("{} is in the way of Hone's own {}; choose another folder", file.string(),
                    name);
      } else {
        return;  // The tree has the originals.
      }
    }
  }
};

}  // namespace

std::shared_ptr<const TreeFormat> hone_format() {
  return std::make_shared<HoneFormat>();
}

}  // namespace hone
