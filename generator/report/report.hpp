#pragma once

#include <map>
#include <string>
#include <vector>

#include "tables/answer.hpp"

// What the searches measured, as a page for people or as files for other tuners.
namespace hone {

// The runs, with the stages of another tuner merged into one that has `measurements` like ours.
// Sorted by precision and label.
std::vector<Run> entries_of(const std::vector<Run>& runs);

// The family, and the parameters where it is one part of it.
std::string label_of(const Run& entry);

// Of the candidates that worked.
std::vector<double> working_times(const Result& result);

// For each parameter that varied, the share of the variance of log time that its value explains
// alone, less what chance would (omega squared). Largest first; none for too few candidates.
std::vector<std::pair<std::string, double>> parameter_effects(const Result& result);

// One page that needs no script, no other file and no network.
std::string report_page(const std::vector<Run>& entries);

// `out` may be "-" for standard output.
int report_command(const std::vector<std::string>& results, const std::string& out);

// The results in T4, the format that Kernel Tuner and KTT share, by relative path. There is a file
// for each family, precision and problem, in a folder for each device if there are several.
std::map<std::string, std::string> t4_files(std::vector<Run> runs, Remarks& remarks);

}  // namespace hone
