#include <algorithm>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "family/reading/description_reader.hpp"

namespace hone {

namespace {

constexpr std::size_t kMaxNames = 256;
constexpr std::size_t kMaxProblems = 1000;
constexpr std::size_t kMaxValues = 4096;
constexpr std::size_t kMaxExpressions = 2000;
constexpr std::size_t kMaxTermsInAll = 100'000;

Parameter parameter_from(const std::string& name, const JsonValue& json) {
  if (!json.is_list()) json.allow_keys({"values", "default", "fractional"});
  const JsonValue list = json.is_list() ? json : json["values"];
  Parameter parameter{name, value_list(list), list.items()[0].value()};
  if (const auto given = json.is_list() ? std::nullopt : json.find("default")) {
    parameter.fallback = given->value();
  }
  // Other programs write 8 as 8.0, so a point only counts beside a true fraction.
  const bool has_fraction = kind_of(parameter.values.back()) == ValueKind::kFraction;
  const bool is_fractional = !json.is_list() && flag_of(json, "fractional");
  for (const JsonValue& item : list.items()) {
    if (kind_of(item.value()) == ValueKind::kWhole &&
        (is_fractional || (has_fraction && item.is_real()))) {
      parameter.with_point.push_back(item.value());
    }
  }
  return parameter;
}

}  // namespace

std::vector<std::int64_t> value_list(const JsonValue& json) {
  std::set<std::int64_t> values;
  for (const JsonValue& item : json.items()) values.insert(item.value());
  if (values.empty() || values.size() > kMaxValues) {
    json.fail(fmt::format("expected 1 to {} values", kMaxValues));
  }
  return {values.begin(), values.end()};
}

bool flag_of(const JsonValue& json, std::string_view key) {
  const auto flag = json.find(key);
  return flag && flag->boolean();
}

std::size_t choice_of(const JsonValue& json, std::string_view key,
                      const std::vector<std::string>& names, std::size_t fallback) {
  const std::string given = lower_case(json.text_or(key, names[fallback]));
  const auto found = std::find(names.begin(), names.end(), given);
  if (found == names.end()) json[key].fail(unknown_name(key, given, names));
  return static_cast<std::size_t>(found - names.begin());
}

void DescriptionReader::claim_name(const std::string& name, std::string_view what,
                                   const JsonValue& place) {
  if (!is_identifier(name)) place.fail("a name is letters, digits and underscores");
  const auto [known, is_new] = names_.try_emplace(name, what);
  if (!is_new) place.fail(fmt::format("the name '{}' is taken by {}", name, known->second));
  if (names_.size() > kMaxNames) place.fail(fmt::format("over the limit of {} names", kMaxNames));
}

// In the order of Family::bind.
void DescriptionReader::read_variables(const JsonValue& json) {
  std::vector<std::string>& variables = family_.scope.variables;
  const auto add = [&](const std::string& name, std::string_view what, const JsonValue& place) {
    claim_name(name, what, place);
    variables.push_back(name);
  };
  for (const auto& [name, entry] : json["parameters"].members()) {
    add(name, "a parameter", entry);
    family_.parameters.push_back(parameter_from(name, entry));
  }
  if (family_.parameters.empty()) json["parameters"].fail("expected at least one parameter");
  for (const auto& [name, size] : json.members_of("sizes")) {
    if (size.is_text()) continue;
    add(name, "a size", size);
    family_.sizes[name] = size.integer(0, INT32_MAX);
  }
  for (const auto& [name, size] : json.members_of("sizes")) {
    if (!size.is_text()) continue;
    family_.derived_sizes.push_back({name, variables.size(), {}});
    add(name, "a size", size);
  }
  for (const auto& [lender, names] : json.members_of("borrows")) {
    if (lender == family_.name) names.fail("a family cannot borrow from itself");
    family_.borrows[lender] = names.texts();
    for (const JsonValue& name : names.items()) add(name.text(), "a borrowed parameter", name);
  }
  // A description that has one of these names as a key, or borrows it, means its own.
  const std::string text = json.line();
  const bool may_ask = std::min(text.find("device_"), text.find("has_extension")) < text.size();
  for (const std::string& name : names_in(may_ask ? text : "")) {
    if (database::detail::is_device_fact(name) && !names_.contains(name) &&
        text.find('"' + name + "\":") == std::string::npos) {
      variables.push_back(family_.device_facts.emplace_back(name));
    }
  }
  variables.insert(variables.end(), {"element_bytes", "is_complex", "step"});
  for (const auto& [name, definition] : json.members_of("definitions")) {
    claim_name(name, "a definition", definition);
    family_.scope.definitions[name] = text_of(definition);
  }
  for (const auto& definition : json.members_of("definitions")) expression(definition.second);
  read_derived_sizes(json);
}

void DescriptionReader::read_derived_sizes(const JsonValue& json) {
  std::vector<DerivedSize> waiting = std::exchange(family_.derived_sizes, {});
  std::set<std::size_t> unknown;
  for (DerivedSize& size : waiting) {
    size.value = constant(json["sizes"][size.name]);
    unknown.insert(size.variable);
  }
  while (!waiting.empty()) {
    const auto ready = std::ranges::find_if(waiting, [&](const DerivedSize& size) {
      return std::ranges::none_of(size.value.variables_used(),
                                  [&](std::size_t used) { return unknown.contains(used); });
    });
    if (ready == waiting.end()) waiting[0].value.fail("sizes depend on each other in a circle");
    unknown.erase(ready->variable);
    family_.derived_sizes.push_back(*ready);
    waiting.erase(ready);
  }
}

void DescriptionReader::read_problems(const JsonValue& json) {
  for (const JsonValue& race : json.items_of("race_sizes")) {
    family_.race_sizes.push_back(given_sizes(race, false));
    if (family_.race_sizes.size() > 16) race.fail("over the limit of 16 race sizes");
  }
  for (const JsonValue& item : json.items_of("problems")) {
    const auto calls = item.find("calls");
    if (calls && calls->real() <= 0) calls->fail("expected a positive number");
    family_.problems.push_back({given_sizes(item, true), calls ? calls->real() : 1, {}});
    if (family_.problems.size() > kMaxProblems) {
      item.fail(fmt::format("over the limit of {} problems", kMaxProblems));
    }
  }
}

NamedValues DescriptionReader::given_sizes(const JsonValue& json, bool has_calls) const {
  NamedValues given;
  for (const auto& [name, size] : json.members()) {
    if (!has_calls || name != "calls") given[name] = size.integer();
  }
  try {
    return family_.sizes_with(given);
  } catch (const Error& error) {
    json.fail(error.what());
  }
}

std::vector<Constraint> DescriptionReader::constraints(const JsonValue& json) {
  std::vector<Constraint> read;
  for (const JsonValue& item : json.items_of("constraints")) {
    if (item.is_object()) {
      item.allow_keys({"holds", "why"});
      read.push_back({expression(item["holds"]), item.text_or("why")});
    } else {
      read.push_back({expression(item), ""});
    }
  }
  return read;
}

std::string DescriptionReader::text_of(const JsonValue& json) {
  if (json.is_text()) return json.text();
  if (json.is_boolean()) return json.boolean() ? "1" : "0";
  if (!json.is_number()) json.fail("expected a number, or an expression in a string");
  return json.is_real() ? fmt::format("{}", json.real()) : std::to_string(json.integer());
}

Expression DescriptionReader::expression(const JsonValue& json) {
  return expression(text_of(json), family_.scope, json);
}

Expression DescriptionReader::expression(std::string text, const Scope& scope,
                                         const JsonValue& place) {
  Expression read(std::move(text), scope, place.place());
  terms_ += read.node_count();
  if (++expressions_ > kMaxExpressions || terms_ > kMaxTermsInAll) {
    place.fail(fmt::format("over the limit of {} expressions with {} terms in all", kMaxExpressions,
                           kMaxTermsInAll));
  }
  return read;
}

Expression DescriptionReader::constant(const JsonValue& json) {
  Expression read = expression(json);
  if (family_.varies(read)) {
    json.fail("it cannot depend on the parameter " +
              family_.parameters[read.variables_used()[0]].name);
  }
  return read;
}

}  // namespace hone
