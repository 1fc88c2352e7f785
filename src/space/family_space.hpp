#pragma once

#include <vector>

#include "family/family.hpp"
#include "space/space.hpp"

// From a description to the configurations that it allows. Rules refer to the family, which must
// outlive them.
namespace hone {

// A rule that reads the given expressions: `holds` gets the variables to evaluate them with.
Rule make_rule(const Family& family, const Problem& problem, std::string description,
               const std::vector<const Expression*>& reads,
               std::function<bool(std::span<const std::int64_t>)> holds);

// The constraints of the family and of its kernel set, if it has that set.
std::vector<Rule> constraint_rules(const Family& family, const std::string& kernel_set,
                                   const Problem& problem);

// The family's value lists under these rules.
Space family_space(const Family& family, std::vector<Rule> rules);

// A stage's value lists under these rules and its own constraints, before its fraction is taken.
Space stage_space(const Family& family, const Stage& stage, const Problem& problem,
                  std::vector<Rule> rules);

}  // namespace hone
