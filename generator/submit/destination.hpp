#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "generator/fold/plan.hpp"
#include "generator/review/git.hpp"
#include "generator/submit/submit.hpp"

namespace hone {

// The project that a submission goes to.
struct Destination {
  Git repository;
  SourcesAtHand sources;  // of its kernel set
  std::string advice_on_kernel_sets;
  // For the headers of the checkout at a path.
  std::function<GenerateOptions(const std::filesystem::path&)> tree;

  // A project that commits no results wants these files in a zip file beside the pull request.
  std::map<std::string, std::string> (*attachment)(const std::vector<Run>&, Barred,
                                                   Remarks&) = nullptr;
  std::string attach_to = {};

  bool commits_results() const { return attachment == nullptr; }
};

Destination destination_for(const SubmitArguments& arguments);

}  // namespace hone
