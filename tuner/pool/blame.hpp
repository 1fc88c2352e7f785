#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tuner/measure/job.hpp"

namespace hone {

// A worker died, hung or met a driver error.
struct Mishap {
  Status status = Status::kCrash;
  std::string detail;
  Step step = Step::kSetup;
  std::optional<Configuration> suspect;  // none if the step concerned no single candidate
  double seconds = 0;
  bool reset_device = false;  // as far as can be told
};

struct Verdict {
  std::optional<Measurement> blamed;
  std::vector<std::vector<Configuration>> retries;  // each is a job for a new worker
  std::string fatal;                                // set if the job cannot be done at all
};

// Decides whose fault the mishaps of one job are. A crash or an error may be chance, or left over
// from an earlier candidate, so it counts only when it happens again alone in a new process.
class Blame {
 public:
  static constexpr int kSetupAttempts = 3;

  // `unfinished` are the candidates that have no outcome yet.
  Verdict judge(std::vector<Configuration> unfinished, const Mishap& mishap);

 private:
  std::map<Configuration, int> mishaps_;
  int setup_failures_ = 0;
};

}  // namespace hone
