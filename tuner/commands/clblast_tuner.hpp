#pragma once

#include <string>
#include <vector>

// Started under the name clblast_tuner_<suffix>, hone stands in for that program of CLBlast's.
namespace hone {

bool is_clblast_tuner(const std::string& program);

// `words` is the whole command line, the program first. Returns the exit status.
int run_clblast_tuner(const std::vector<std::string>& words);

}  // namespace hone
