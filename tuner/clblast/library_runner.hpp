#pragma once

#include "tuner/measure/worker/runner.hpp"

namespace hone {

// The real CLBlast, for workers.
std::unique_ptr<RowLibrary> make_clblast_library();

}  // namespace hone
