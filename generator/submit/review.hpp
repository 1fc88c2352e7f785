#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "generator/inputs/result_files.hpp"

namespace hone {

struct Review {
  std::vector<std::string> faults;  // each bars the results
  std::vector<std::string> stale;   // tables measured with other kernel sources than today's
};

// Whether Hone's results fit their families. Without `checkout`, CLBlast's sources are not
// compared.
Review review_results(const std::vector<ResultFile>& files, const std::filesystem::path& checkout);

// Throws one Error that lists the faults, if there are any.
void refuse_faults(const std::vector<std::string>& faults);

// What CI asks of results/ and src/database/ in the working directory. Returns the exit status.
int check_submitted_results();

}  // namespace hone
