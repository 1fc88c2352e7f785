#pragma once

#include "tuner/clblast/library.hpp"
#include "tuner/measure/worker/runner.hpp"

namespace hone {

// As RowLibrary::time_calls, for the built-in gemm. At nearby sizes the rows are timed twice: with
// aligned matrices, and then with odd sizes.
std::vector<double> time_products(Library& library, const OpenDevice& device,
                                  const Workload& workload, const Configuration& row,
                                  const VerifyRequest& request, Supervisor& supervisor);

}  // namespace hone
