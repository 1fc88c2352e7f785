#include "family/family.hpp"

namespace hone {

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

std::vector<std::int64_t> Family::bind(const Configuration& configuration,
                                       const Problem& problem) const {
  std::vector<std::int64_t> variables = configuration;
  for (const auto& size : sizes) variables.push_back(problem.sizes.at(size.first));
  for (const auto& lender : borrows) {
    for (const std::string& borrowed : lender.second) {
      const auto value = problem.borrowed.find(borrowed);
      variables.push_back(value == problem.borrowed.end() ? 0 : value->second);
    }
  }
  variables.push_back(static_cast<std::int64_t>(element_bytes(problem.precision)));
  variables.push_back(is_complex(problem.precision) ? 1 : 0);
  variables.push_back(0);  // step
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
