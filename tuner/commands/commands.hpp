#pragma once

// Each returns the exit status, or throws an Error.
#include "tuner/commands/device_choice.hpp"
#include "tuner/search/search.hpp"

namespace hone {

int run_devices(bool json);
int run_families(bool json);

struct VerifyOptions {
  DeviceOptions devices;
  std::vector<std::string> results;
  std::vector<std::string> sets;  // "xgemm:GEMMK=0,KREG=1"
  std::string precisions;         // if empty, 32 for sets and any for results
  std::filesystem::path library;
  bool all_routines = false;
  bool gemm_only = false;
  bool json = false;
};

int run_verify(const VerifyOptions& options);

struct ReplayOptions {
  std::filesystem::path path;
  std::size_t evaluations = 100;
  std::uint64_t seed = 1;
  SearchMode search = SearchMode::kAuto;
  std::size_t jobs = 1;  // proposals kept pending at once
  bool json = false;
};

// Searches a recorded space and prints what was found.
int run_replay(const ReplayOptions& options);

// Started under the name clblast_tuner_<suffix>, hone stands in for that program of CLBlast's.
bool is_clblast_tuner(const std::string& program);
// `words` is the whole command line, the program first. It prints its errors itself.
int run_clblast_tuner(const std::vector<std::string>& words);

}  // namespace hone
