#include "space/family_space.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace hone {
namespace {

void add_constraints(const Family& family, const std::vector<Constraint>& constraints,
                     const Problem& problem, std::vector<Rule>& rules) {
  for (const Constraint& constraint : constraints) {
    const std::string description =
        fmt::format("the requirement {}{}", constraint.holds.text(),
                    constraint.why.empty() ? "" : " (" + constraint.why + ")");
    rules.push_back(make_rule(family, problem, description, {&constraint.holds},
                              [&constraint](std::span<const std::int64_t> variables) {
                                return constraint.holds.evaluate(variables) != 0;
                              }));
  }
}

}  // namespace

Rule make_rule(const Family& family, const Problem& problem, std::string description,
               const std::vector<const Expression*>& reads,
               std::function<bool(std::span<const std::int64_t>)> holds) {
  std::set<std::size_t> dimensions;
  for (const Expression* expression : reads) {
    for (const std::size_t variable : expression->variables_used()) {
      if (variable < family.parameters.size()) dimensions.insert(variable);
    }
  }
  return {std::move(description),
          {dimensions.begin(), dimensions.end()},
          [variables = family.bind(family.fallback(), problem),
           holds = std::move(holds)](const Configuration& configuration) mutable {
            std::copy(configuration.begin(), configuration.end(), variables.begin());
            return holds(variables);
          }};
}

std::vector<Rule> constraint_rules(const Family& family, const std::string& kernel_set,
                                   const Problem& problem) {
  std::vector<Rule> rules;
  add_constraints(family, family.constraints, problem, rules);
  if (const auto set = family.kernel_sets.find(kernel_set); set != family.kernel_sets.end()) {
    add_constraints(family, set->second.constraints, problem, rules);
  }
  return rules;
}

Space family_space(const Family& family, std::vector<Rule> rules) {
  std::vector<Dimension> dimensions;
  dimensions.reserve(family.parameters.size());
  for (const Parameter& parameter : family.parameters) {
    dimensions.push_back({parameter.name, parameter.values});
  }
  return {std::move(dimensions), std::move(rules)};
}

Space stage_space(const Family& family, const Stage& stage, const Problem& problem,
                  std::vector<Rule> rules) {
  add_constraints(family, stage.constraints, problem, rules);
  std::vector<Dimension> dimensions;
  dimensions.reserve(stage.values.size());
  for (const auto& [name, values] : stage.values) dimensions.push_back({name, values});
  return {std::move(dimensions), std::move(rules)};
}

}  // namespace hone
