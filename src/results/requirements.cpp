#include "results/requirements.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace hone {
namespace {

// With the lookup's codes for texts in place of ours.
std::string formula_of(const Expression& expression, const Family& family) {
  std::vector<std::string> words = split(expression.prefix_form(family.scope), ' ');
  for (std::string& word : words) {
    const std::size_t end = std::min(word.find(')'), word.size());
    if (const auto spelled = spelled_value(parse_integer(word.substr(0, end)).value_or(0))) {
      word.replace(0, end, std::to_string(static_cast<std::int64_t>(*spelled)));
    }
  }
  return join(words, " ");
}

void combine(std::string& formula, std::string_view operation, const std::string& other) {
  formula = formula.empty() ? other : fmt::format("({} {} {})", operation, formula, other);
}

// The greatest of one formula for each launch, where a launch that is left out has 0.
template <typename FormulaOf>
std::string greatest(const Family& family, const KernelSet& set, const FormulaOf& of_launch) {
  std::vector<std::string> seen;
  std::string all;
  for (const Launch& launch : set.procedure.launches) {
    std::string formula = of_launch(launch);
    if (formula.empty()) continue;
    if (launch.when)
      formula = fmt::format("(? {} {} 0)", formula_of(*launch.when, family), formula);
    if (std::ranges::count(seen, formula) == 0) combine(all, "max", seen.emplace_back(formula));
  }
  return all;
}

bool mentions_name(std::string formulas, const std::string& name) {
  std::ranges::replace(formulas, ')', ' ');
  return (' ' + formulas + ' ').find(' ' + name + ' ') != std::string::npos;
}

}  // namespace

Requirements requirements_of(const Family& family, const std::string& kernel_set,
                             Precision precision) {
  const KernelSet& set = family.kernel_sets.at(kernel_set);
  Requirements needs;
  if (set.calls_library) return needs;
  const std::vector<std::string> sizes = family.size_names();
  for (const auto* constraints : {&family.constraints, &set.constraints}) {
    for (const Constraint& constraint : *constraints) {
      const std::string formula = formula_of(constraint.holds, family);
      const auto is_read = [&](const std::string& size) { return mentions_name(formula, size); };
      if (std::ranges::any_of(sizes, is_read)) needs.constraints.push_back(formula);
    }
  }
  needs.work_group = greatest(family, set, [&](const Launch& launch) {
    std::string items;
    for (const Expression& size : launch.local) combine(items, "*", formula_of(size, family));
    return items;
  });
  needs.local_memory = greatest(family, set, [&](const Launch& launch) {
    std::string bytes;
    for (const Argument& argument : launch.arguments) {
      const auto* local = std::get_if<LocalArgument>(&argument);
      if (local != nullptr) combine(bytes, "+", formula_of(local->bytes, family));
    }
    return bytes;
  });
  if (const std::string stated = formula_of(set.local_memory, family); stated != "0") {
    combine(needs.local_memory, "max", stated);
  }

  std::string formulas =
      join(needs.constraints, " ") + ' ' + needs.work_group + ' ' + needs.local_memory;
  for (const DerivedSize& size : family.derived_sizes)
    formulas += ' ' + formula_of(size.value, family);
  const NamedValues constants = {
      {"element_bytes", static_cast<std::int64_t>(element_bytes(precision))},
      {"is_complex", is_complex(precision) ? 1 : 0},
      {"step", 0}};
  for (const auto& [name, value] : constants) {
    if (mentions_name(formulas, name)) needs.defaults.emplace_back(name, std::to_string(value));
  }
  for (const auto& [name, value] : family.sizes)
    needs.defaults.emplace_back(name, std::to_string(value));
  for (const DerivedSize& size : family.derived_sizes) {
    needs.defaults.emplace_back(size.name, formula_of(size.value, family));
  }
  return needs;
}

Json to_json(const Requirements& requirements) {
  Json defaults = Json::list();
  for (const auto& [name, formula] : requirements.defaults)
    defaults.add(std::vector{name, formula});
  return Json::object({{"defaults", defaults},
                       {"constraints", requirements.constraints},
                       {"work_group", requirements.work_group},
                       {"local_memory", requirements.local_memory}});
}

Requirements requirements_from(const JsonValue& json) {
  Requirements needs{
      {}, json["constraints"].texts(), json["work_group"].text(), json["local_memory"].text()};
  for (const JsonValue& item : json["defaults"].items()) {
    const std::vector<std::string> pair = item.texts();
    if (pair.size() != 2) item.fail("expected a name and a formula");
    needs.defaults.emplace_back(pair[0], pair[1]);
  }
  return needs;
}

std::optional<database::Spelled> spelled_value(std::int64_t value) {
  if (kind_of(value) == ValueKind::kWhole) return std::nullopt;
  return database::Spelled{value_text(value), kind_of(value) == ValueKind::kText};
}

}  // namespace hone
