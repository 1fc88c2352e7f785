#include "results/requirements.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"

namespace hone {
namespace {

std::string operand(const std::string& formula) {
  const bool is_plain = is_identifier(formula) || parse_integer(formula);
  return is_plain ? formula : '(' + formula + ')';
}

// Consumes one term of the prefix form.
std::string take_as_infix(std::string_view& rest, std::size_t depth) {
  const bool is_operation = rest.starts_with('(') && depth < database::detail::kMaxFormulaDepth;
  if (is_operation) rest.remove_prefix(1);
  std::string word(rest.substr(0, rest.find_first_of(" )")));
  rest.remove_prefix(word.size());
  if (!is_operation) {
    constexpr std::int64_t kTextMark = std::int64_t{1} << 62;
    const std::int64_t hash = std::max(parse_integer(word).value_or(0), kTextMark - 1) - kTextMark;
    return hash < 0 ? word : '\'' + value_text(database::detail::kFirstText + hash / 4) + '\'';
  }
  std::vector<std::string> parts;
  while (rest.starts_with(' ')) {
    rest.remove_prefix(1);
    const std::string part = take_as_infix(rest, depth + 1);
    parts.push_back(is_identifier(word) ? part : operand(part));
  }
  rest.remove_prefix(rest.empty() ? 0 : 1);
  if (is_identifier(word)) return fmt::format("{}({})", word, join(parts, ", "));
  if (word == "?" && parts.size() == 3) return parts[0] + " ? " + parts[1] + " : " + parts[2];
  return join(parts, ' ' + word + ' ');
}

}  // namespace

Requirements requirements_of(const Family& family, const std::string& kernel_set,
                             Precision precision) {
  const KernelSet& set = family.kernel_sets.at(kernel_set);
  if (set.calls_library) return {};
  Requirements::Lines lines;
  const auto add = [&](const char* word, const std::string& text,
                       const std::optional<Expression>& when = {}) {
    const std::pair<std::string, std::string> line(
        word, when ? fmt::format("{} ? {} : 0", operand(when->text()), text) : text);
    if (!text.empty() && text != "0" && std::ranges::count(lines, line) == 0) lines.push_back(line);
  };
  for (const auto& lender : family.borrows) add("borrows from", lender.first);
  for (const auto& [name, size] : family.sizes) add("size", fmt::format("{} = {}", name, size));
  for (const DerivedSize& size : family.derived_sizes)
    add("size", size.name + " = " + size.value.text());
  const auto first_definition = std::ssize(lines);

  std::vector<std::string> asked = family.size_names();
  asked.insert(asked.end(), family.device_facts.begin(), family.device_facts.end());
  const auto is_asked = [&](std::size_t i) {
    return std::ranges::count(asked, family.scope.variables[i]) > 0;
  };
  for (const auto* constraints : {&family.constraints, &set.constraints}) {
    for (const Constraint& one : *constraints) {
      if (std::ranges::any_of(one.holds.variables_used(), is_asked))
        add("constraint", one.holds.text());
    }
  }
  for (const Launch& launch : set.procedure.launches) {
    std::vector<std::string> items;
    std::vector<std::string> bytes;
    items.reserve(launch.local.size());
    for (const Expression& side : launch.local) {
      items.push_back(launch.local.size() > 1 ? operand(side.text()) : side.text());
    }
    for (const Argument& argument : launch.arguments) {
      if (const auto* local = std::get_if<LocalArgument>(&argument))
        bytes.push_back(operand(local->bytes.text()));
    }
    add("work-group", join(items, " * "), launch.when);
    add("local memory", join(bytes, " + "), launch.when);
  }
  add("local memory", set.local_memory.text());
  add("local memory limit", set.procedure.local_memory_limit.text());
  add("cost", family.cost);

  // Only the definitions that these use, directly or not.
  std::map<std::string, std::string> unused = family.scope.definitions;
  unused.insert({{"element_bytes", std::to_string(element_bytes(precision))},
                 {"is_complex", is_complex(precision) ? "1" : "0"},
                 {"step", "0"}});
  const auto count = std::ssize(lines);
  // The list grows meanwhile.
  for (std::size_t next = 0; next < lines.size();) {
    for (const std::string& name : names_in(lines[next++].second)) {
      if (const auto used = unused.extract(name)) add("definition", name + " = " + used.mapped());
    }
  }
  std::sort(lines.begin() + count, lines.end());
  std::rotate(lines.begin() + first_definition, lines.begin() + count, lines.end());
  return Requirements(std::move(lines));
}

Json to_json(const Requirements& requirements) {
  Json lines = Json::list();
  for (const auto& [word, text] : requirements.lines()) lines.add(std::vector{word, text});
  return lines;
}

Requirements requirements_from(const JsonValue& json) {
  Requirements::Lines lines;
  const std::vector<std::string> words(std::begin(Requirements::kWords),
                                       std::end(Requirements::kWords));
  for (const JsonValue& item : (json.is_list() ? json : json["defaults"]).items()) {
    const std::vector<std::string> pair = item.texts();
    if (pair.size() != 2) item.fail("expected a name and a formula");
    if (json.is_list() && std::ranges::count(words, pair[0]) == 0)
      item.fail(unknown_name("word", pair[0], words));
    lines.emplace_back(pair[0], pair[1]);
  }
  if (json.is_list()) return Requirements(std::move(lines));
  return upgraded_requirements(lines, json["constraints"].texts(), json["work_group"].text(),
                               json["local_memory"].text());
}

Requirements upgraded_requirements(const Requirements::Lines& defaults,
                                   const std::vector<std::string>& constraints,
                                   const std::string& work_group, const std::string& local_memory) {
  Requirements::Lines lines;
  const auto add = [&](const char* word, std::string_view formula, const std::string& start = "") {
    if (!formula.empty()) lines.emplace_back(word, start + take_as_infix(formula, 0));
  };
  for (const auto& [name, formula] : defaults) {
    const bool is_size = name != "element_bytes" && name != "is_complex" && name != "step";
    add(is_size ? "size" : "definition", formula, name + " = ");
  }
  for (const std::string& formula : constraints) add("constraint", formula);
  add("work-group", work_group);
  add("local memory", local_memory);
  return Requirements(std::move(lines));
}

}  // namespace hone
