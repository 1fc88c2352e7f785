#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "preload/calls.hpp"
#include "results/result.hpp"

// What a results folder allows `hone run` to do on one device.
namespace hone::preload {

inline constexpr const char* kProductFamily = "gemm";

// `sizes` are those of a problem of that family.
Shape shape_of(Precision precision, const NamedValues& sizes);

// Whether whole calls beat the library's by more than their timing could be off.
bool is_worth_serving(const TunedProblem& problem);

struct Servings {
  std::map<Shape, NamedValues> products;                             // with the row that was timed
  std::map<std::pair<std::string, Precision>, NamedValues> winners;  // for CLBlast's own families
  std::set<Shape> timed;  // every shape with usable times, served or not
  bool has_results = false;
  std::vector<std::string> troubles;  // each file that was passed over, and why
};

// `library` is the file of the CLBlast that the application has loaded. With `serves_all`, products
// need not have been timed against it.
Servings read_servings(const std::filesystem::path& folder, cl_device_id device,
                       const std::filesystem::path& library, bool serves_all);

}  // namespace hone::preload
