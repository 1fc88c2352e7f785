#pragma once

#include <string>
#include <vector>

#include "base/remarks.hpp"
#include "family/family.hpp"
#include "tables/run.hpp"
#include "tables/table.hpp"

namespace hone {

// The parameters of one family's tables, after whatever its results and description have added.
class Columns {
 public:
  struct Known {
    const Family* description = nullptr;
    bool description_leads = false;  // its parameters are columns even if nothing else has them
    NamedValues stated;              // on the command line
    std::vector<const Table*> tables;
    RunList runs;
  };

  Columns(std::string family, const Known& known);

  const std::vector<std::string>& names() const { return names_; }
  // Null if there is none, or it is of another family with the same name.
  const Family* description() const { return description_; }

  // The row of `what`, with the stated value for each parameter that `values` lack.
  Configuration filled(NamedValues values, const std::string& what, Remarks& remarks) const;

  // Where each of `present` stands among the names.
  std::vector<std::size_t> places(const std::vector<std::string>& present) const;

 private:
  std::string family_;
  const Family* description_;
  std::vector<std::string> names_;
  NamedValues stated_;
  NamedValues least_;  // for parameters that nothing states a value for
};

// `row` with `values` put at `places`.
Configuration overlay(Configuration row, const std::vector<std::size_t>& places,
                      const Configuration& values);

}  // namespace hone
