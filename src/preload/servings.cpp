#include "preload/servings.hpp"

#include <algorithm>
#include <optional>

#include "base/error.hpp"
#include "family/family_reader.hpp"
#include "family/kernel_source.hpp"
#include "runtime/rows.hpp"

namespace hone::preload {
namespace {

void take_products(const Result& result, const Family& family, Servings& servings) {
  if (result.source_hash != read_kernel_source(family, kBuiltinSet).hash) {
    throw Error("it was measured with the kernels of another version of Hone; tune again");
  }
  if (!result.complete) throw Error("its run was stopped early; repeat that hone tune command");
  // Problems that differ only in their leading dimensions have one shape, and all must gain.
  std::map<Shape, std::optional<NamedValues>> verdicts;
  for (const TunedProblem& problem : result.problems) {
    if (problem.library_ms == 0) continue;
    const auto verdict = verdicts.emplace(shape_of(result.precision, problem.sizes),
                                          name_values(result.parameter_names, problem.winner));
    if (!is_worth_serving(problem)) verdict.first->second.reset();
  }
  if (verdicts.empty()) {
    throw Error(
        "it has no times of CLBlast's calls; tune with --problems where CLBlast is installed");
  }
  for (const auto& [shape, row] : verdicts) {
    servings.products.erase(shape);
    if (row) servings.products[shape] = *row;
  }
}

void take_winner(const Result& result, const Family& family, Servings& servings) {
  // The complete result, if there is one, lies beside it.
  if (!result.complete) return;
  const NamedValues row = name_values(result.parameter_names, result.winner);
  if (const Hazard* hazard =
          family.find_hazard(kClblastSet, family.configuration_from(row), result.precision)) {
    throw Error("its winner is not safe for every routine: {}", hazard->why);
  }
  servings.winners[{result.family, result.precision}] = row;
}

}  // namespace

Shape shape_of(Precision precision, const NamedValues& sizes) {
  const auto size = [&](const char* name, std::int64_t otherwise) {
    const auto found = sizes.find(name);
    return found == sizes.end() ? otherwise : found->second;
  };
  const auto transpose = [&](const char* name) {
    return std::min<std::int64_t>(size(name, 0), is_complex(precision) ? 2 : 1);
  };
  return {precision,
          size("m", 0),
          size("n", 0),
          size("k", 0),
          size("batch", 1),
          transpose("transpose_a"),
          transpose("transpose_b")};
}

bool is_worth_serving(const TunedProblem& problem) {
  constexpr double kLeastGain = 1.1;
  return problem.call_ms > 0 && problem.library_ms >= kLeastGain * problem.call_ms;
}

Servings read_servings(const std::filesystem::path& folder, const DeviceIdentity& device) {
  Servings servings;
  const auto pass_over = [&](const std::string& why) { servings.troubles.push_back(why); };
  for (const auto& [file, result] : runtime::results_for(device, folder, "", pass_over)) {
    const Family* family = find_builtin_family(result.family);
    if (family == nullptr) continue;
    try {
      if (result.kernel_set == kClblastSet) {
        take_winner(result, *family, servings);
      } else if (result.kernel_set == kBuiltinSet && result.family == kProductFamily) {
        take_products(result, *family, servings);
      } else {
        continue;
      }
      servings.has_results = true;
    } catch (const Error& error) {
      pass_over(fmt::format("{}: {}", file.string(), error.what()));
    }
  }
  return servings;
}

}  // namespace hone::preload
