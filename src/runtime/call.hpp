#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "family/family.hpp"
#include "runtime/driver.hpp"

namespace hone::runtime {

[[noreturn]] void refuse(const std::string& why);

// An offset is a derived size that is 0 unless it is given. Programs change those with every call.
bool is_offset(const DerivedSize& size);

// The arguments of one call, in the family's order.
class Call {
 public:
  // The family must outlive it.
  Call(const Family& described, Precision element_precision);

  // Replaces the last call's, without allocating.
  void read(std::span<const Argument> arguments);

  // The family's sizes and the derived ones that were given.
  NamedValues named_sizes() const;
  // Equal for calls that differ only in offsets, and have those aligned alike.
  const std::vector<std::int64_t>& shape() const { return shape_; }
  // Sets them among the variables of Family::bind, and says whether that changed any.
  bool put_offsets_in(std::vector<std::int64_t>& variables) const;

  // What the call gives for an argument of a launch, if that is a named scalar.
  const std::string* scalar_for(const hone::Argument& argument) const;
  void require_scalars_of(const Launch& launch) const;

  const Family& family;
  const Precision precision;
  std::vector<cl_mem> buffers;  // null if not given

 private:
  static constexpr std::int64_t kNotGiven = -1;
  enum class Kind { kSize, kScalar, kBuffer };
  struct Place {
    std::string name;
    Kind kind;
    std::size_t index;
  };

  const Place& place_of(std::string_view name) const;
  std::string scalar_from(const std::string& name, const Argument& argument) const;

  std::vector<Place> places_;
  std::vector<const Place*> last_order_;                      // of the last call's arguments
  std::vector<std::pair<std::size_t, std::size_t>> offsets_;  // indices of a size and its variable
  std::vector<std::int64_t> sizes_;                           // as in Family::size_names
  std::vector<std::int64_t> shape_;
  std::vector<std::string> scalars_;  // as a kernel takes them; empty if not given
};

}  // namespace hone::runtime
