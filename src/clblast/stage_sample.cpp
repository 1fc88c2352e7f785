#include "clblast/stage_sample.hpp"

#include <algorithm>
#include <random>

namespace hone {

std::vector<Configuration> sample_stage(const Family& family, const Stage& stage,
                                        std::vector<Configuration> members, double fraction) {
  const std::vector<std::string> names = family.parameter_names();
  std::vector<std::size_t> order;
  order.reserve(stage.order.size());
  for (const std::string& name : stage.order) {
    order.push_back(static_cast<std::size_t>(std::ranges::find(names, name) - names.begin()));
  }
  std::ranges::sort(members, [&](const Configuration& a, const Configuration& b) {
    for (const std::size_t index : order) {
      if (a[index] != b[index]) return a[index] < b[index];
    }
    return a < b;
  });
  if (fraction <= 1) return members;
  std::shuffle(members.begin(), members.end(), std::default_random_engine());
  members.resize(static_cast<std::size_t>(static_cast<double>(members.size()) / fraction));
  return members;
}

}  // namespace hone
