#pragma once

#include <limits>
#include <set>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "family/family.hpp"

namespace hone {

inline constexpr std::int64_t kLargestValue = std::numeric_limits<std::int32_t>::max();

// Ascending, without repeats.
std::vector<std::int64_t> value_list(const JsonValue& json);
// False if the key is left out.
bool flag_of(const JsonValue& json, std::string_view key);

// Turns a description into a Family. Each file of this folder reads one part of it.
class DescriptionReader {
 public:
  Family read(const JsonValue& json);

 private:
  void read_identity(const JsonValue& json);

  // names.cpp
  void claim_name(const std::string& name, const JsonValue& place);
  void read_variables(const JsonValue& json);
  std::vector<Constraint> constraints(const JsonValue& json);
  static std::string text_of(const JsonValue& json);
  Expression expression(const JsonValue& json);
  Expression constant(const JsonValue& json);

  // data.cpp
  void read_data(const JsonValue& json);
  void read_work(const JsonValue& json);

  // launches.cpp
  void read_reference(const JsonValue& json);
  KernelSet kernel_set(const JsonValue& json, const JsonValue& root);
  Procedure procedure(const JsonValue& json, bool calls_library);
  Argument argument(const JsonValue& json);

  // stages.cpp
  void read_clblast_tuner(const JsonValue& json);
  Stage stage(const JsonValue& json);

  Family family_;
  std::set<std::string> names_ = {"element_bytes", "is_complex", "step", "PRECISION"};
  std::size_t expressions_ = 0;
  std::size_t terms_ = 0;
};

}  // namespace hone
