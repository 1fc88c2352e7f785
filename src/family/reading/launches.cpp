#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "family/reading/description_reader.hpp"

namespace hone {

namespace {

SourceFiles files_from(const JsonValue& json) {
  SourceFiles files;
  if (const auto prelude = json.find("prelude")) files.prelude = prelude->texts();
  if (const auto sources = json.find("sources")) files.sources = sources->texts();
  return files;
}

std::string build_options_of(const JsonValue& json) {
  const auto given = json.find("build_options");
  if (!given) return "";
  const std::string options = given->is_list() ? join(given->texts(), " ") : given->text();
  if (printable(options) != options) given->fail("expected one line of text");
  return std::string(trim(options));
}

// Whether a word of the text is a variable or a definition, outside a string.
bool mentions_a_name(const std::string& text, const Scope& scope) {
  const auto is_named = [&](const std::string& word) {
    return std::ranges::count(scope.variables, word) > 0 || scope.definitions.contains(word);
  };
  return !text.starts_with('"') && std::ranges::any_of(names_in(text), is_named);
}

}  // namespace

void DescriptionReader::read_helpers(const JsonValue& json) {
  if (const auto setup = json.find("setup")) {
    setup->allow_keys(
        {"prelude", "sources", "launches", "repeat", "build_options", "shares_defines"});
    family_.setup = helper(*setup);
  }
  const JsonValue given = json.find("reference").value_or(JsonValue::parse("{}", "reference"));
  given.allow_keys({"prelude", "sources", "launches", "repeat", "build_options", "shares_defines",
                    "reduction_length", "longest_sum"});
  Reference& reference = family_.reference;
  const bool has_program = given.find("launches") || given.find("sources");
  if (has_program) static_cast<Helper&>(reference) = helper(given);
  const auto length = given.find("reduction_length");
  reference.reduction_length = length ? constant(*length) : Expression("1", {}, "");
  const auto longest = given.find("longest_sum");
  reference.longest_sum = longest ? constant(*longest) : reference.reduction_length;
  // Nothing is known of such a kernel, and its configurations may add in different orders.
  if (!has_program && !length && !longest) reference.longest_sum = Expression("10000", {}, "");
}

Helper DescriptionReader::helper(const JsonValue& json) {
  Helper read;
  read.files = files_from(json);
  if (json.find("sources") && read.files.sources.empty()) json["sources"].fail("the list is empty");
  read.procedure = procedure(json, false);
  read.build_options = build_options_of(json);
  read.shares_defines = read.files.sources.empty();
  const auto shares = json.find("shares_defines");
  if (!shares) return read;
  read.shares_defines = read.shares_defines || shares->is_list() || shares->boolean();
  if (!shares->is_list()) return read;
  const std::vector<std::string> names = family_.parameter_names();
  for (const JsonValue& name : shares->items()) {
    const auto found = std::ranges::find(names, name.text());
    if (found == names.end()) name.fail(unknown_name("parameter", name.text(), names));
    read.shared_parameters.push_back(static_cast<std::size_t>(found - names.begin()));
  }
  return read;
}

void DescriptionReader::read_define(const std::string& name, const JsonValue& json,
                                    KernelSet& set) {
  if (!is_identifier(name)) json.fail("a name is letters, digits and underscores");
  VaryingDefine define{name, {}, {}};
  if (json.is_object()) {
    json.allow_keys({"value", "text", "when"});
    if (json.find("value") && json.find("text")) json.fail("give either 'value' or 'text'");
    if (const auto when = json.find("when")) define.when = expression(*when);
    define.value = json.find("text") ? json["text"].value() : 1;
    if (const auto value = json.find("value")) define.value = expression(*value);
  } else if (json.is_text() && mentions_a_name(json.text(), family_.scope)) {
    define.value = expression(json);
  } else {
    // A whole number may be too large for a value, and then passes as its text.
    define.value = json.is_number() && !json.is_real() ? parse_value(json.line()) : json.value();
  }
  if (!define.when && std::holds_alternative<std::int64_t>(define.value)) {
    set.defines[name] = std::get<std::int64_t>(define.value);
    return;
  }
  if (std::ranges::count(family_.parameter_names(), name) > 0) {
    json.fail(fmt::format("the name '{}' is taken by a parameter", name));
  }
  set.varying_defines.push_back(std::move(define));
}

KernelSet DescriptionReader::kernel_set(const JsonValue& json, const JsonValue& root) {
  KernelSet set;
  set.calls_library = flag_of(json, "calls_library");
  if (!set.calls_library && json["sources"].items().empty()) {
    json["sources"].fail("the list is empty");
  }
  set.files = files_from(json);
  for (const auto& [name, value] : json.members_of("defines")) read_define(name, value, set);
  set.build_options = build_options_of(json);
  // A description with no kernel_sets is its own one set, and its constraints are the family's.
  if (root.find("kernel_sets")) set.constraints = constraints(json);
  for (const JsonValue& hazard : json.items_of("hazards")) {
    hazard.allow_keys({"when", "why", "breaks_gemm"});
    set.hazards.push_back(
        {expression(hazard["when"]), hazard["why"].text(), !flag_of(hazard, "breaks_gemm")});
  }
  const auto own_or_shared = [&](const char* key) {
    const auto given = (json.find(key) ? json : root).find(key);
    return given ? expression(*given) : Expression();
  };
  set.local_memory = own_or_shared("local_memory");
  set.procedure = procedure(json.find("launches") ? json : root, set.calls_library);
  set.procedure.local_memory_limit = own_or_shared("local_memory_limit");
  if (const auto repeat = json.find("repeat")) set.procedure.repeat = expression(*repeat);
  return set;
}

Procedure DescriptionReader::procedure(const JsonValue& json, bool calls_library) {
  Procedure read;
  for (const JsonValue& item : json["launches"].items()) {
    item.allow_keys({"kernel", "arguments", "global", "local", "when"});
    Launch& launch = read.launches.emplace_back();
    launch.kernel = item["kernel"].text();
    if (!is_identifier(launch.kernel)) item["kernel"].fail("expected the name of a kernel");
    for (const JsonValue& given : item["arguments"].items()) {
      launch.arguments.push_back(argument(given));
    }
    if (const auto when = item.find("when")) launch.when = expression(*when);
    if (calls_library) continue;
    for (const JsonValue& size : item["global"].items()) launch.global.push_back(expression(size));
    for (const JsonValue& size : item.items_of("local")) launch.local.push_back(expression(size));
    if (launch.global.empty() || launch.global.size() > 3) {
      item["global"].fail("expected one to three sizes");
    }
    if (!launch.local.empty() && launch.local.size() != launch.global.size()) {
      item["local"].fail("expected as many sizes as in 'global'");
    }
  }
  if (read.launches.empty()) json["launches"].fail("the list is empty");
  if (const auto repeat = json.find("repeat")) read.repeat = expression(*repeat);
  return read;
}

}  // namespace hone
