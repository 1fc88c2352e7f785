#pragma once

#include <filesystem>

#include "tuner/tuning/kernel_provider.hpp"
#include "tuner/tuning/options.hpp"

namespace hone {

struct ClblastOptions {
  std::filesystem::path checkout;
  std::filesystem::path library;  // empty for the system's
  bool gemm_only = false;
  bool no_verify = false;
};

// The kernels of a checkout, built as the library builds them and verified in the library.
std::unique_ptr<KernelProvider> make_clblast_provider(const ClblastOptions& options, KnownRows rows,
                                                      FoundLibrary library);

// The built-in kernels, whose products `hone run` serves where they beat the library's. The
// options must outlive it.
std::unique_ptr<KernelProvider> make_builtin_provider(const ClblastOptions& clblast,
                                                      const TuneOptions& options, KnownRows rows,
                                                      FoundLibrary library);

// Has the search try what CLBlast's tuners measure. `fraction` replaces that of each stage.
void list_clblast_candidates(TuneOptions& options, std::optional<double> fraction = std::nullopt);

// With `gemm_only`, just GEMM where that is one of them.
std::vector<std::string> narrow_routines(std::vector<std::string> routines, bool gemm_only);

}  // namespace hone
