#include "family/family.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {

std::span<const Stage> Family::stages() const {
  if (!foreign_tuner) return {};
  return foreign_tuner->stages;
}

std::vector<std::string> Family::parameter_names() const {
  std::vector<std::string> names;
  names.reserve(parameters.size());
  for (const Parameter& parameter : parameters) names.push_back(parameter.name);
  return names;
}

Configuration Family::fallback() const {
  return configuration_from({});
}

Configuration Family::configuration_from(const NamedValues& values) const {
  Configuration configuration;
  for (const Parameter& parameter : parameters) {
    const auto given = values.find(parameter.name);
    configuration.push_back(given == values.end() ? parameter.fallback : given->second);
  }
  return configuration;
}

std::vector<std::string> Family::size_names() const {
  std::vector<std::string> names;
  for (const auto& size : sizes) names.push_back(size.first);
  for (const DerivedSize& size : derived_sizes) names.push_back(size.name);
  return names;
}

NamedValues Family::sizes_with(const NamedValues& given) const {
  NamedValues all = sizes;
  for (const auto& [size, value] : given) {
    const auto usual = sizes.find(size);
    if (usual == sizes.end() &&
        std::ranges::find(derived_sizes, size, &DerivedSize::name) == derived_sizes.end()) {
      throw Error("{}", unknown_name("size", size, size_names()));
    }
    const std::int64_t least = usual != sizes.end() && usual->second > 0 ? 1 : 0;
    if (value < least || value > INT32_MAX) {
      throw Error("the size {} is {}, which is not in {} to {}", size, value, least, INT32_MAX);
    }
    all[size] = value;
  }
  return all;
}

NamedValues Family::all_sizes(const Problem& problem) const {
  const std::vector<std::int64_t> variables = bind(fallback(), problem);
  NamedValues all = problem.sizes;
  for (const DerivedSize& size : derived_sizes) all[size.name] = variables[size.variable];
  return all;
}

bool Family::varies(const Expression& expression) const {
  const std::vector<std::size_t> used = expression.variables_used();
  return !used.empty() && used[0] < parameters.size();
}

std::vector<std::int64_t> Family::bind(const Configuration& configuration,
                                       const Problem& problem) const {
  std::vector<std::int64_t> variables = configuration;
  for (const auto& size : sizes) variables.push_back(problem.sizes.at(size.first));
  variables.resize(variables.size() + derived_sizes.size());
  for (const auto& lender : borrows) {
    for (const std::string& borrowed : lender.second) {
      const auto value = problem.borrowed.find(borrowed);
      variables.push_back(value == problem.borrowed.end() ? 0 : value->second);
    }
  }
  for (const std::string& fact : device_facts) {
    const auto& [identity, extensions] = problem.device;
    variables.push_back(database::detail::device_fact(fact, identity, &extensions).value_or(0));
  }
  variables.push_back(static_cast<std::int64_t>(element_bytes(problem.precision)));
  variables.push_back(is_complex(problem.precision) ? 1 : 0);
  variables.push_back(0);  // step
  for (const DerivedSize& size : derived_sizes) {
    const auto given = problem.sizes.find(size.name);
    variables[size.variable] =
        given == problem.sizes.end() ? size.value.evaluate(variables) : given->second;
  }
  return variables;
}

const Hazard* Family::find_hazard(const std::string& kernel_set, const Configuration& configuration,
                                  Precision precision, bool waives) const {
  const auto set = kernel_sets.find(kernel_set);
  if (set == kernel_sets.end() || set->second.hazards.empty()) return nullptr;
  const std::vector<std::int64_t> variables = bind(configuration, {precision, sizes, {}});
  for (const Hazard& hazard : set->second.hazards) {
    if (!(waives && hazard.is_waivable) && hazard.when.evaluate(variables) != 0) return &hazard;
  }
  return nullptr;
}

}  // namespace hone
