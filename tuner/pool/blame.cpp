#include "tuner/pool/blame.hpp"

namespace hone {

Verdict Blame::judge(std::vector<Configuration> unfinished, const Mishap& mishap) {
  // Trying these again would double the longest waits of a run.
  const bool timed_out = mishap.status != Status::kCrash && mishap.status != Status::kLaunchError;
  Verdict verdict;
  if (unfinished.empty()) return verdict;
  if (!mishap.suspect && mishap.step == Step::kCompile) {
    for (const Configuration& candidate : unfinished) verdict.retries.push_back({candidate});
    return verdict;
  }
  if (!mishap.suspect) {
    if (timed_out || ++setup_failures_ == kSetupAttempts) {
      verdict.fatal = "while setting up the device and the reference, " + mishap.detail;
    } else {
      verdict.retries.push_back(std::move(unfinished));
    }
    return verdict;
  }

  std::erase(unfinished, *mishap.suspect);
  // A launch that was too long for the watchdog would be so again.
  if (timed_out || mishap.reset_device || ++mishaps_[*mishap.suspect] == 2) {
    verdict.blamed = Measurement{.values = *mishap.suspect,
                                 .status = mishap.status,
                                 .detail = mishap.detail,
                                 .cost_s = mishap.seconds};
  } else {
    verdict.retries.push_back({*mishap.suspect});
  }
  if (!unfinished.empty()) verdict.retries.push_back(std::move(unfinished));
  return verdict;
}

}  // namespace hone
