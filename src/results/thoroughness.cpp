#include "results/thoroughness.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "space/family_space.hpp"

namespace hone {
namespace {

// 0 from `enough` up, 1 down to `enough / step`, and 2 below that.
int steps_short(double amount, double enough, double step) {
  return amount >= enough ? 0 : (amount >= enough / step ? 1 : 2);
}

// About what the default search tries before it may stop: 33 of 100, and 417 of three million.
double usual_evaluations(const Result& result, const Family& family) {
  NamedValues sizes = result.sizes;
  sizes.insert(family.sizes.begin(), family.sizes.end());
  const Problem problem{
      result.precision, sizes, result.borrowed, {result.device, result.details.extensions}};
  const double members =
      family_space(family, constraint_rules(family, result.kernel_set, problem)).estimated_size();
  return std::min({members, 8 + members / 4, evaluations_for_large_space(members + 1)});
}

Thoroughness thoroughness_of_search(const Result& result, const Family* family) {
  constexpr double kUsualThresholdSizes = 4;
  constexpr double kUsualWithoutDescription = 30;
  const bool is_known_to_be_cut = result.search_finished == false;
  if (result.search_finished == true || (family == nullptr && !is_known_to_be_cut)) return {};

  const bool is_threshold = family != nullptr && family->is_threshold;
  const std::size_t tried = is_threshold ? result.races.size() : result.measurements.size();
  double enough = is_threshold ? kUsualThresholdSizes : kUsualWithoutDescription;
  if (family != nullptr && !is_threshold) {
    try {
      enough = usual_evaluations(result, *family);
    } catch (const Error&) {
      return {};  // The description cannot be evaluated at its sizes, which check_result reports.
    }
    // The device's limits, which a result does not hold, may have left a smaller space.
    if (!is_known_to_be_cut) enough = std::max(enough / 2, std::min(enough, 3.0));
  }
  const int shortfall = steps_short(static_cast<double>(tried), std::floor(enough), 4);
  if (shortfall == 0) return {};
  return {shortfall,
          fmt::format("only {} {} tried", counted(tried, is_threshold ? "size" : "configuration"),
                      tried == 1 ? "was" : "were")};
}

}  // namespace

Thoroughness thoroughness_of(const NamedValues& sizes, const Family* description) {
  constexpr double kToyFactor = 16;
  if (description == nullptr) return {};
  double share = 1;
  for (const auto& [name, size] : sizes) {
    const auto usual = description->sizes.find(name);
    if (usual == description->sizes.end() || usual->second <= 0 || size <= 0) continue;
    share *= static_cast<double>(size) / static_cast<double>(usual->second);
  }
  const int shortfall = steps_short(share, 1 / kToyFactor, kToyFactor);
  if (shortfall == 0) return {};
  return {shortfall, fmt::format("{} is a toy size", printable(to_text(sizes)))};
}

Thoroughness thoroughness_of(const Result& result, const Family* description) {
  // Whoever lists problems wants the rows for them, however small they are.
  const Thoroughness size =
      result.problems.empty() ? thoroughness_of(result.sizes, description) : Thoroughness();
  const Thoroughness search = thoroughness_of_search(result, description);
  const char* joint = size.is_slight() && search.is_slight() ? ", and " : "";
  return {size.shortfall + search.shortfall, size.why + joint + search.why, search.shortfall};
}

}  // namespace hone
