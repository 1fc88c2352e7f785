#pragma once

#include <string>
#include <vector>

#include "base/values.hpp"
#include "tuner/clblast/routines/trial.hpp"

namespace hone::blas {

// How CLBlast uses the row of one family.
struct SharedRow {
  std::string family;
  // In force while another family is checked: fits any device, and compiles quickly.
  NamedValues plain_row;
  // Between them these use the row in every way that the library does.
  std::string routines;
  // These launch the same kernels, or close copies, in the same way.
  std::string further_routines;
  // Sizes that reach the row's kernels. Those that the library serves without buffers of its own
  // come first, so that an overrun lands in our guard regions.
  std::vector<Size> (*sizes)(const NamedValues& row);
};

const std::vector<SharedRow>& shared_rows();

}  // namespace hone::blas
