#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"

// T1 is the input format that Kernel Tuner and KTT share.
namespace hone {

bool is_t1(const JsonValue& json);

struct T1Translation {
  std::string description;  // in Hone's own format
  std::optional<double> budget_s;
  std::optional<std::int64_t> budget_evaluations;
  std::vector<std::string> notes;  // on features that were passed over
};

// A feature without which the kernel would not run as meant throws an Error that names it.
T1Translation translate_t1(const JsonValue& json);

}  // namespace hone
