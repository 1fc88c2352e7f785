#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "family/family.hpp"
#include "runtime/driver.hpp"

namespace hone::runtime {

[[noreturn]] void refuse(const std::string& why);

// The arguments of one call, in the family's order.
class Call {
 public:
  static constexpr std::int64_t kNotGiven = -1;

  // The family must outlive it.
  Call(const Family& family, Precision precision);

  // Replaces the last call's, without allocating.
  void read(std::span<const Argument> arguments);

  // The family's sizes and the derived ones that were given.
  NamedValues named_sizes() const;
  std::size_t scalar_index(const std::string& name) const { return places_.at(name).index; }

  std::vector<std::int64_t> sizes;   // as in Family::size_names
  std::vector<std::string> scalars;  // as a kernel takes them; empty if not given
  std::vector<cl_mem> buffers;       // null if not given

 private:
  enum class Kind { kSize, kScalar, kBuffer };
  struct Place {
    Kind kind;
    std::size_t index;
  };

  std::string scalar_from(const std::string& name, const Argument& argument) const;

  const Family& family_;
  Precision precision_;
  std::map<std::string, Place, std::less<>> places_;
};

}  // namespace hone::runtime
