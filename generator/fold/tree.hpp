#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "tables/header.hpp"
#include "tables/run.hpp"

namespace hone {

// Every header of a database folder.
struct Tree {
  std::filesystem::path folder;
  const Dialect* dialect = &kHoneDialect;
  std::string kernel_set;  // these two are empty while it has no table
  std::string name_space;
  std::map<std::string, std::map<Precision, Header>> families;
  // Of a header with a merge conflict, `families` has this branch's side, and this has the other.
  std::map<std::string, std::map<Precision, Table>> conflicts = {};
  std::map<std::string, std::string> unreadable = {};  // the cause, by family
};

// The folder need not exist. A family with a header that cannot be read is listed as unreadable.
// Throws an Error if headers disagree.
Tree read_tree(const std::filesystem::path& folder, const Dialect& dialect,
               const std::string& kernel_set = "");

[[noreturn]] void ask_for_migration(const std::filesystem::path& file);

struct FamilyFold;
struct GenerateOptions;
struct UpdatePlan;
using FamilyFolds = std::map<std::string, FamilyFold>;

// How a tree in one header dialect names devices and is written.
class TreeFormat {
 public:
  virtual ~TreeFormat() = default;

  virtual Tree read(const GenerateOptions& options) const = 0;

  // Whether hone-db alone writes the tree, so that every table follows today's descriptions.
  // Otherwise the tree's own headers know best which parameters its kernels have.
  virtual bool is_generated_whole() const = 0;

  virtual std::string table_name(const std::string& family) const { return family; }
  virtual std::string filed_name(const std::string& name) const { return name; }
  // The identity under which the tree's lookup finds the device of `run`, or of an old row if that
  // is null. Nothing, with a warning, if the tree cannot hold it.
  virtual std::optional<Device> filed(Device device, const Run* /*run*/,
                                      Remarks& /*remarks*/) const {
    return device;
  }

  // A header for this table, which has no rows.
  virtual Header new_header(const Tree& tree, Table table) const = 0;

  // Adds the files to write, and an account of each table, to the plan.
  virtual void plan_files(const Tree& tree, FamilyFolds& families, UpdatePlan& plan) const = 0;
};

std::shared_ptr<const TreeFormat> hone_format();

// The headers of src/database, by their paths in it. They are built in as text, so that hone-db
// still compiles while a table is broken.
const std::map<std::string, std::string_view>& embedded_database();

}  // namespace hone
