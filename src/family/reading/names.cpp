#include <fmt/core.h>

#include "base/text.hpp"
#include "family/reading/description_reader.hpp"

namespace hone {

namespace {

constexpr std::size_t kMaxNames = 256;
constexpr std::size_t kMaxValues = 4096;
constexpr std::size_t kMaxExpressions = 2000;
constexpr std::size_t kMaxTermsInAll = 100'000;

}  // namespace

std::vector<std::int64_t> value_list(const JsonValue& json) {
  std::set<std::int64_t> values;
  for (const JsonValue& item : json.items()) values.insert(item.integer(0, kLargestValue));
  if (values.empty() || values.size() > kMaxValues) {
    json.fail(fmt::format("expected 1 to {} values", kMaxValues));
  }
  return {values.begin(), values.end()};
}

bool flag_of(const JsonValue& json, std::string_view key) {
  const auto flag = json.find(key);
  return flag && flag->boolean();
}

void DescriptionReader::claim_name(const std::string& name, const JsonValue& place) {
  if (!is_identifier(name)) place.fail("a name is letters, digits and underscores");
  if (!names_.insert(name).second) place.fail(fmt::format("the name '{}' is taken", name));
  if (names_.size() > kMaxNames) place.fail(fmt::format("over the limit of {} names", kMaxNames));
}

// In the order of Family::bind.
void DescriptionReader::read_variables(const JsonValue& json) {
  std::vector<std::string>& variables = family_.scope.variables;
  const auto add = [&](const std::string& name, const JsonValue& place) {
    claim_name(name, place);
    variables.push_back(name);
  };
  for (const auto& [name, entry] : json["parameters"].members()) {
    add(name, entry);
    entry.allow_keys({"values", "default"});
    Parameter parameter{name, value_list(entry["values"]), entry["values"].items()[0].integer()};
    if (const auto given = entry.find("default")) {
      parameter.fallback = given->integer(0, kLargestValue);
    }
    family_.parameters.push_back(std::move(parameter));
  }
  if (family_.parameters.empty()) json["parameters"].fail("expected at least one parameter");
  for (const auto& [name, size] : json.members_of("sizes")) {
    add(name, size);
    family_.sizes[name] = size.integer(1, kLargestValue);
  }
  for (const auto& [lender, names] : json.members_of("borrows")) {
    if (lender == family_.name) names.fail("a family cannot borrow from itself");
    family_.borrows[lender] = names.texts();
    for (const JsonValue& name : names.items()) add(name.text(), name);
  }
  variables.insert(variables.end(), {"element_bytes", "is_complex", "step"});
  for (const auto& [name, definition] : json.members_of("definitions")) {
    claim_name(name, definition);
    family_.scope.definitions[name] = text_of(definition);
  }
  for (const auto& definition : json.members_of("definitions")) expression(definition.second);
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
  return json.is_text() ? json.text() : std::to_string(json.integer());
}

Expression DescriptionReader::expression(const JsonValue& json) {
  Expression read(text_of(json), family_.scope, json.place());
  terms_ += read.node_count();
  if (++expressions_ > kMaxExpressions || terms_ > kMaxTermsInAll) {
    json.fail(fmt::format("over the limit of {} expressions with {} terms in all", kMaxExpressions,
                          kMaxTermsInAll));
  }
  return read;
}

// One that is the same for all candidates.
Expression DescriptionReader::constant(const JsonValue& json) {
  Expression read = expression(json);
  const std::vector<std::size_t> used = read.variables_used();
  if (!used.empty() && used[0] < family_.parameters.size()) {
    json.fail(
        fmt::format("it cannot depend on the parameter {}", family_.parameters[used[0]].name));
  }
  return read;
}

}  // namespace hone
