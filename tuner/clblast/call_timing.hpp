#pragma once

#include "tuner/clblast/library.hpp"
#include "tuner/measure/worker/runner.hpp"

namespace hone {

// As RowLibrary::time_calls, for the built-in gemm.
std::vector<double> time_products(Library& library, const OpenDevice& device,
                                  const Workload& workload, const Configuration& row,
                                  const NamedValues& sizes, Supervisor& supervisor);

}  // namespace hone
