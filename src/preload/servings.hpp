#pragma once

#include <array>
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
Shape shape_of(Precision precision, const NamedValues& sizes, bool row_major);

// Whether whole calls beat the library's by more than their timing could be off.
bool is_worth_serving(const TunedProblem& problem);

// What a row must gain at every corner of a grid's cell. Both times are nearly linear in each size,
// so the gain is least at a corner. This margin is for the steps in them; see docs/performance.md.
inline constexpr double kLeastGainAtCorners = 1.25;

// Kernels load vectors from a matrix whose columns start at multiples of so many elements.
inline constexpr std::int64_t kAlignment = 8;

// A result's `library_setting` has the problems' `row_major`, if they agree on one, and the winners
// that CLBlast's products ran with, as "xgemm.MWG".
using Winners = std::map<std::pair<std::string, Precision>, NamedValues>;
NamedValues setting_of(const Winners& winners, Precision precision);
std::map<std::string, NamedValues> winners_in(const NamedValues& setting);
std::vector<bool> layouts_in(const NamedValues& setting);  // true for row-major

struct Verdict {
  Outcome outcome = Outcome::kNotTimed;
  std::size_t row = 0;  // among Servings::rows, if it is served
  double gain = 0;      // that was measured, at least
};

// The shapes that were timed around some problems.
struct TimedGrid {
  void add(const Shape& shape, double gain);  // of its next row
  Verdict judge(const Shape& shape) const;

  bool is_aligned = true;  // the calls that it speaks for
  std::vector<std::size_t> rows = {};
  std::array<std::set<std::int64_t>, 4> axes = {};  // m, n, k and batch
  std::map<Shape, std::vector<double>> gains = {};  // for each of the rows
};

struct Servings {
  // By the shape's own times if it has any, and else by the first grid that encloses it.
  Verdict judge(const Shape& shape, bool is_aligned) const;

  std::vector<NamedValues> rows;
  std::map<Shape, Verdict> products;
  std::vector<TimedGrid> grids;  // those of the best result first
  Winners winners;               // for CLBlast's own families
  bool has_results = false;
  std::vector<std::string> troubles;  // each file that was passed over, and why
};

// What a result must have been measured with.
struct Circumstances {
  Device device;
  std::string driver;
  std::string library;      // its fingerprint
  bool serves_all = false;  // so products need not have been timed against it
};

Servings read_servings(const std::filesystem::path& folder, const Circumstances& now);

// `library` is the file of the CLBlast that the application has loaded.
Servings read_servings(const std::filesystem::path& folder, cl_device_id device,
                       const std::filesystem::path& library, bool serves_all);

}  // namespace hone::preload
