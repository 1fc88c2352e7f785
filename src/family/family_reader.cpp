#include "family/family_reader.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "family/embedded.hpp"

namespace hone {
namespace {

constexpr int kFamilyVersion = 1;
constexpr std::size_t kMaxFamilyBytes = kMebibyte;
constexpr std::size_t kMaxNames = 256;
constexpr std::size_t kMaxValues = 4096;
constexpr std::size_t kMaxExpressions = 2000;
constexpr std::size_t kMaxTermsInAll = 100'000;
constexpr std::int64_t kLargestValue = std::numeric_limits<std::int32_t>::max();

std::vector<std::int64_t> value_list(const JsonValue& json) {
  std::set<std::int64_t> values;
  for (const JsonValue& item : json.items()) values.insert(item.integer(0, kLargestValue));
  if (values.empty() || values.size() > kMaxValues) {
    json.fail(fmt::format("expected 1 to {} values", kMaxValues));
  }
  return {values.begin(), values.end()};
}

std::complex<double> scalar_from(const JsonValue& json) {
  if (!json.is_list()) return json.real();
  const std::vector<JsonValue> parts = json.items();
  if (parts.size() != 2) json.fail("expected a number, or [real, imaginary]");
  return {parts[0].real(), parts[1].real()};
}

bool flag_of(const JsonValue& json, std::string_view key) {
  const auto flag = json.find(key);
  return flag && flag->boolean();
}

// The position of the key's text among `names`; the first if it is left out.
std::size_t choice_of(const JsonValue& json, std::string_view key,
                      const std::vector<std::string>& names) {
  const std::string given = lower_case(json.text_or(key, names[0]));
  const auto found = std::find(names.begin(), names.end(), given);
  if (found == names.end()) json[key].fail(unknown_name(key, given, names));
  return static_cast<std::size_t>(found - names.begin());
}

SourceFiles files_from(const JsonValue& json) {
  SourceFiles files;
  if (const auto prelude = json.find("prelude")) files.prelude = prelude->texts();
  if (const auto sources = json.find("sources")) files.sources = sources->texts();
  return files;
}

class FamilyReader {
 public:
  Family read(const JsonValue& json) {
    if (json["version"].integer() > kFamilyVersion) {
      json["version"].fail("the description is newer than this Hone reads; upgrade Hone");
    }
    json["version"].integer(1, kFamilyVersion);
    json.allow_keys({"$schema",
                     "version",
                     "name",
                     "summary",
                     "precisions",
                     "parameters",
                     "constraints",
                     "definitions",
                     "sizes",
                     "race_sizes",
                     "scalars",
                     "buffers",
                     "launches",
                     "repeat",
                     "local_memory",
                     "work",
                     "reference",
                     "kernel_sets",
                     "variants_per_program",
                     "borrows",
                     "threshold",
                     "clblast_tuner"});
    read_identity(json);
    read_variables(json);
    read_data(json);
    family_.constraints = constraints(json);
    read_work(json["work"]);
    read_reference(json["reference"]);
    for (const auto& [name, set] : json["kernel_sets"].members()) {
      if (!is_identifier(name)) set.fail("a set's name is letters, digits and underscores");
      family_.kernel_sets[name] = kernel_set(set, json);
    }
    if (family_.kernel_sets.empty()) json["kernel_sets"].fail("expected at least one kernel set");
    if (const auto tuner = json.find("clblast_tuner")) read_clblast_tuner(*tuner);
    if (const auto variants = json.find("variants_per_program")) {
      family_.variants_per_program = static_cast<std::size_t>(variants->integer(1, 64));
    }
    family_.is_threshold = flag_of(json, "threshold");
    if (family_.is_threshold && family_.parameters.size() != 1) {
      json["threshold"].fail("a threshold family has exactly one parameter");
    }
    return std::move(family_);
  }

 private:
  void read_identity(const JsonValue& json) {
    family_.name = json["name"].text();
    if (!is_identifier(family_.name) || lower_case(family_.name) != family_.name ||
        family_.name.size() > 64) {
      json["name"].fail("expected up to 64 lower-case letters, digits and underscores");
    }
    family_.summary = json.text_or("summary");
    std::set<Precision> precisions;
    for (const JsonValue& item : json["precisions"].items()) {
      const auto precision = find_precision(std::to_string(item.integer()));
      if (!precision) item.fail("expected 16, 32, 64, 3232 or 6464");
      precisions.insert(*precision);
    }
    if (precisions.empty()) json["precisions"].fail("the list is empty");
    family_.precisions.assign(precisions.begin(), precisions.end());
  }

  void claim_name(const std::string& name, const JsonValue& place) {
    if (!is_identifier(name)) place.fail("a name is letters, digits and underscores");
    if (!names_.insert(name).second) place.fail(fmt::format("the name '{}' is taken", name));
    if (names_.size() > kMaxNames) place.fail(fmt::format("over the limit of {} names", kMaxNames));
  }

  // In the order of Family::bind.
  void read_variables(const JsonValue& json) {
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

  void read_data(const JsonValue& json) {
    for (const JsonValue& race : json.items_of("race_sizes")) {
      NamedValues sizes = family_.sizes;
      for (const auto& [name, size] : race.members()) {
        if (!sizes.contains(name)) size.fail("the family has no such size");
        sizes[name] = size.integer(1, kLargestValue);
      }
      family_.race_sizes.push_back(std::move(sizes));
      if (family_.race_sizes.size() > 16) race.fail("over the limit of 16 race sizes");
    }
    for (const auto& [name, scalar] : json.members_of("scalars")) {
      claim_name(name, scalar);
      family_.scalars[name] = scalar_from(scalar);
    }
    for (const auto& [name, entry] : json["buffers"].members()) {
      claim_name(name, entry);
      entry.allow_keys({"elements", "role", "fill", "integers_below"});
      BufferSpec& buffer = family_.buffers.emplace_back();
      buffer.name = name;
      buffer.elements = constant(entry["elements"]);
      buffer.role = BufferSpec::Role(choice_of(entry, "role", {"input", "output", "scratch"}));
      buffer.fill =
          BufferSpec::Fill(choice_of(entry, "fill", {"random", "zero", "diagonally_dominant"}));
      if (const auto limit = entry.find("integers_below")) buffer.integers_below = constant(*limit);
    }
    if (std::none_of(family_.buffers.begin(), family_.buffers.end(), [](const BufferSpec& buffer) {
          return buffer.role == BufferSpec::Role::kOutput;
        })) {
      json["buffers"].fail("no buffer has the role 'output', so nothing could be checked");
    }
  }

  void read_work(const JsonValue& json) {
    json.allow_keys({"bytes", "flops"});
    if (json.members().size() != 1) json.fail("expected either 'bytes' or 'flops'");
    family_.work_is_flops = json.find("flops").has_value();
    family_.work = constant(json.members()[0].second);
  }

  void read_reference(const JsonValue& json) {
    json.allow_keys(
        {"prelude", "sources", "launches", "repeat", "reduction_length", "longest_sum"});
    Reference& reference = family_.reference;
    if (json["sources"].items().empty()) json["sources"].fail("the list is empty");
    reference.files = files_from(json);
    reference.procedure = procedure(json, false);
    const auto length = json.find("reduction_length");
    reference.reduction_length = length ? constant(*length) : Expression("1", {}, "");
    const auto longest = json.find("longest_sum");
    reference.longest_sum = longest ? constant(*longest) : reference.reduction_length;
  }

  KernelSet kernel_set(const JsonValue& json, const JsonValue& root) {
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

  Procedure procedure(const JsonValue& json, bool calls_library) {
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
      for (const JsonValue& size : item["global"].items())
        launch.global.push_back(expression(size));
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

  Argument argument(const JsonValue& json) {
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

  void read_clblast_tuner(const JsonValue& json) {
    json.allow_keys({"suffix", "arguments", "stages"});
    family_.clblast_tuner = {json["suffix"].text(), json["arguments"].texts(), {}};
    for (const JsonValue& item : json["stages"].items()) {
      family_.clblast_tuner->stages.push_back(stage(item));
      if (family_.clblast_tuner->stages.size() > 16) item.fail("over the limit of 16 stages");
    }
  }

  Stage stage(const JsonValue& json) {
    json.allow_keys(
        {"name", "kernel", "values", "constraints", "fraction", "order", "reported", "launch"});
    Stage read;
    read.name = json["name"].text();
    if (!is_identifier(read.name)) json["name"].fail("a name is letters, digits and underscores");
    read.kernel = json["kernel"].text();
    for (const Parameter& parameter : family_.parameters) {
      read.values[parameter.name] = parameter.values;
    }
    const auto require_parameter = [&](const std::string& name, const JsonValue& place) {
      if (!read.values.contains(name)) {
        place.fail(unknown_name("parameter", name, family_.parameter_names()));
      }
    };
    for (const auto& [name, values] : json.members_of("values")) {
      require_parameter(name, values);
      read.values[name] = value_list(values);
    }
    read.constraints = constraints(json);
    if (const auto fraction = json.find("fraction"))
      read.fraction = fraction->integer(1, 1'000'000);
    for (const JsonValue& name : json.items_of("order")) {
      require_parameter(name.text(), name);
      read.order.push_back(name.text());
    }
    for (const JsonValue& name : json.items_of("reported")) {
      require_parameter(name.text(), name);
      read.reported.push_back(name.text());
    }
    if (read.reported.empty()) read.reported = family_.parameter_names();
    if (const auto launch = json.find("launch")) read.launch = launch->integer(0, 63);
    return read;
  }

  std::vector<Constraint> constraints(const JsonValue& json) {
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

  static std::string text_of(const JsonValue& json) {
    return json.is_text() ? json.text() : std::to_string(json.integer());
  }

  Expression expression(const JsonValue& json) {
    Expression read(text_of(json), family_.scope, json.place());
    terms_ += read.node_count();
    if (++expressions_ > kMaxExpressions || terms_ > kMaxTermsInAll) {
      json.fail(fmt::format("over the limit of {} expressions with {} terms in all",
                            kMaxExpressions, kMaxTermsInAll));
    }
    return read;
  }

  // One that is the same for all candidates.
  Expression constant(const JsonValue& json) {
    Expression read = expression(json);
    const std::vector<std::size_t> used = read.variables_used();
    if (!used.empty() && used[0] < family_.parameters.size()) {
      json.fail(
          fmt::format("it cannot depend on the parameter {}", family_.parameters[used[0]].name));
    }
    return read;
  }

  Family family_;
  std::set<std::string> names_ = {"element_bytes", "is_complex", "step", "PRECISION"};
  std::size_t expressions_ = 0;
  std::size_t terms_ = 0;
};

}  // namespace

Family parse_family(std::string_view text, const std::string& origin) {
  Family family = FamilyReader().read(JsonValue::parse(text, origin));
  family.text = text;
  return family;
}

Family read_family(const std::filesystem::path& file) {
  Family family = parse_family(read_text(file, kMaxFamilyBytes), file.string());
  family.file = file;
  return family;
}

const std::vector<Family>& builtin_families() {
  static const std::vector<Family> families = [] {
    std::vector<Family> read;
    for (const auto& [path, text] : embedded_files()) {
      if (!path.ends_with("/family.json")) continue;
      read.push_back(parse_family(text, "kernels/" + path));
      if (path != read.back().name + "/family.json") {
        throw Error("kernels/{}: the name must be that of its folder", path);
      }
    }
    std::sort(read.begin(), read.end(),
              [](const auto& a, const auto& b) { return a.name < b.name; });
    return read;
  }();
  return families;
}

std::map<std::string, std::vector<std::string>> builtin_choices() {
  std::map<std::string, std::vector<std::string>> choices;
  for (const Family& family : builtin_families()) choices["family"].push_back(family.name);
  for (const Precision precision : kPrecisions) {
    choices["precision"].push_back(std::to_string(number_of(precision)));
  }
  return choices;
}

const Family* find_builtin_family(std::string_view name) {
  for (const Family& family : builtin_families()) {
    if (family.name == name) return &family;
  }
  return nullptr;
}

}  // namespace hone
