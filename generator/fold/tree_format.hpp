#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "generator/fold/tree.hpp"
#include "tables/run.hpp"

namespace hone {

struct FamilyFold;
struct GenerateOptions;
struct UpdatePlan;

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
  virtual void plan_files(const Tree& tree, std::map<std::string, FamilyFold>& families,
                          const GenerateOptions& options, UpdatePlan& plan) const = 0;
};

std::shared_ptr<const TreeFormat> hone_format();

// The headers of src/database, by their paths in it. They are built in as text, so that hone-db
// still compiles while a table is broken.
const std::map<std::string, std::string_view>& embedded_database();

}  // namespace hone
