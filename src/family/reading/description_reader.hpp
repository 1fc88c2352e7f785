#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "family/family.hpp"

namespace hone {

inline constexpr const char* kForeignTunerKey = "clblast_tuner";

// Ascending, without repeats.
std::vector<std::int64_t> value_list(const JsonValue& json);
// False if the key is left out.
bool flag_of(const JsonValue& json, std::string_view key);
// The position of the key's text among `names`, or `fallback` if it is left out.
std::size_t choice_of(const JsonValue& json, std::string_view key,
                      const std::vector<std::string>& names, std::size_t fallback = 0);
ElementType type_from(const JsonValue& json);

// Turns a description into a Family. Each file of this folder reads one part of it.
class DescriptionReader {
 public:
  // `file` is empty for a description that has no folder.
  Family read(const JsonValue& json, const std::filesystem::path& file);

 private:
  void read_identity(const JsonValue& json);
  void read_kernel_sets(const JsonValue& json);

  // names.cpp
  void claim_name(const std::string& name, std::string_view what, const JsonValue& place);
  void read_variables(const JsonValue& json);
  void read_derived_sizes(const JsonValue& json);
  void read_problems(const JsonValue& json);
  NamedValues given_sizes(const JsonValue& json, bool has_calls) const;
  std::vector<Constraint> constraints(const JsonValue& json);
  static std::string text_of(const JsonValue& json);
  Expression expression(const JsonValue& json);
  Expression expression(std::string text, const Scope& scope, const JsonValue& place);
  // One that is the same for all candidates.
  Expression constant(const JsonValue& json);

  // buffers.cpp
  void read_buffers(const JsonValue& json);
  void read_length(const JsonValue& json, BufferSpec& buffer);
  void read_comparison(const JsonValue& json, BufferSpec& buffer);
  Fill fill(const JsonValue& json);
  void read_work(const JsonValue& json);

  // arguments.cpp
  void read_scalars(const JsonValue& json);
  Argument argument(const JsonValue& json);
  TypedScalar typed_scalar(const JsonValue& json);
  TypedScalar::Field field(const JsonValue& json);

  // launches.cpp
  void read_helpers(const JsonValue& json);
  Helper helper(const JsonValue& json);
  KernelSet kernel_set(const JsonValue& json, const JsonValue& root);
  void read_define(const std::string& name, const JsonValue& json, KernelSet& set);
  Procedure procedure(const JsonValue& json, bool calls_library);

  // stages.cpp
  void read_foreign_tuner(const JsonValue& root);
  Stage stage(const JsonValue& json);

  Family family_;
  // Each with what it names, for messages.
  std::map<std::string, std::string> names_ = {
      {"element_bytes", "Hone, which reserves it for the size of an element"},
      {"is_complex", "Hone, which reserves it for whether the precision is complex"},
      {"step", "Hone, which reserves it for the count of repeats"},
      {"PRECISION", "Hone, which reserves it for the define that states the precision"}};
  std::size_t expressions_ = 0;
  std::size_t terms_ = 0;
};

}  // namespace hone
