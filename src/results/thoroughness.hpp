#pragma once

#include <string>

#include "family/family.hpp"
#include "results/result.hpp"

namespace hone {

// How far a run fell short of a real one, by toy sizes or by few evaluations. A run that was
// stopped early is another matter: see Result::complete.
struct Thoroughness {
  int shortfall = 0;  // 0 to 4. A result never replaces one with less
  std::string why;    // such as "only 2 configurations were tried"; empty without a shortfall
  int of_search = 0;  // the part of the shortfall that is not due to the sizes

  bool is_slight() const { return shortfall > 0; }
};

// Without a description, only what the result says of itself counts.
Thoroughness thoroughness_of(const Result& result, const Family* description);

// For a result in another format, of which only the sizes are known.
Thoroughness thoroughness_of(const NamedValues& sizes, const Family* description);

}  // namespace hone
