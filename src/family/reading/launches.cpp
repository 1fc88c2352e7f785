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

}  // namespace

void DescriptionReader::read_reference(const JsonValue& json) {
  json.allow_keys({"prelude", "sources", "launches", "repeat", "reduction_length", "longest_sum"});
  Reference& reference = family_.reference;
  if (json["sources"].items().empty()) json["sources"].fail("the list is empty");
  reference.files = files_from(json);
  reference.procedure = procedure(json, false);
  const auto length = json.find("reduction_length");
  reference.reduction_length = length ? constant(*length) : Expression("1", {}, "");
  const auto longest = json.find("longest_sum");
  reference.longest_sum = longest ? constant(*longest) : reference.reduction_length;
}

KernelSet DescriptionReader::kernel_set(const JsonValue& json, const JsonValue& root) {
  json.allow_keys({"prelude", "sources", "defines", "constraints", "local_memory", "launches",
                   "repeat", "hazards", "calls_library"});
  KernelSet set;
  set.calls_library = flag_of(json, "calls_library");
  if (!set.calls_library && json["sources"].items().empty()) {
    json["sources"].fail("the list is empty");
  }
  set.files = files_from(json);
  for (const auto& [name, value] : json.members_of("defines")) {
    if (!is_identifier(name)) value.fail("a name is letters, digits and underscores");
    set.defines[name] = value.integer();
  }
  set.constraints = constraints(json);
  for (const JsonValue& hazard : json.items_of("hazards")) {
    hazard.allow_keys({"when", "why", "breaks_gemm"});
    set.hazards.push_back(
        {expression(hazard["when"]), hazard["why"].text(), !flag_of(hazard, "breaks_gemm")});
  }
  if (const auto bytes = (json.find("local_memory") ? json : root).find("local_memory")) {
    set.local_memory = expression(*bytes);
  }
  set.procedure = procedure(json.find("launches") ? json : root, set.calls_library);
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

Argument DescriptionReader::argument(const JsonValue& json) {
  if (json.is_object()) {
    json.allow_keys({"local_bytes"});
    return LocalArgument{expression(json["local_bytes"])};
  }
  const std::string text = text_of(json);
  if (family_.scalars.contains(text)) return ScalarArgument{text};
  for (std::size_t i = 0; i < family_.buffers.size(); ++i) {
    if (family_.buffers[i].name == text) return BufferArgument{i};
  }
  if (is_identifier(text) && !names_.contains(text)) {
    json.fail(unknown_name("name", text, {names_.begin(), names_.end()}));
  }
  return expression(json);
}

}  // namespace hone
