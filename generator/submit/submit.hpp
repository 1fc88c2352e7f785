#pragma once

#include <string>
#include <vector>

#include "tables/answer.hpp"

namespace hone {

struct SubmitArguments {
  std::vector<std::string> results;
  std::string clblast;
  std::string branch;
  std::string remote = "origin";
  std::string zip;
  bool push = false;
  bool check = false;
  Barred barred = Barred::kEveryHazard;
};

int submit_command(const SubmitArguments& arguments);

}  // namespace hone
