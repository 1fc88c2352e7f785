#pragma once

#include "tuner/clblast/routines/trial.hpp"

namespace hone::blas {

// With m by n patches.
void im2col(Trial& t);
void col2im(Trial& t);

// With three rows of m patches, n filters and k channels.
void convgemm(Trial& t);

}  // namespace hone::blas
