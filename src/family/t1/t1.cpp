#include "family/t1/t1.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "family/data/data_spec.hpp"
#include "family/t1/python.hpp"

namespace hone {
namespace {

constexpr std::size_t kMaxT1Entries = 256;  // parameters, conditions or arguments

std::vector<JsonValue> entries_of(const JsonValue& json, std::string_view key) {
  std::vector<JsonValue> entries = json.items_of(key);
  if (entries.size() > kMaxT1Entries) {
    json[key].fail(fmt::format("over the limit of {} entries", kMaxT1Entries));
  }
  return entries;
}

// The key's text in lower case, which must be one of `known`. The first is the default.
std::string word_of(const JsonValue& json, std::string_view key,
                    const std::vector<std::string>& known) {
  std::string word = lower_case(json.text_or(key, known[0]));
  if (std::ranges::find(known, word, lower_case) == known.end()) {
    json[key].fail(fmt::format("'{}' is not supported; Hone takes {}",
                               printable(json[key].text().substr(0, 40)), join(known, ", ")));
  }
  return word;
}

ElementType t1_type(const JsonValue& argument) {
  static const std::map<std::string, std::string> kNames = {
      {"bool", "uchar"},    {"int8", "char"},   {"uint8", "uchar"}, {"int16", "short"},
      {"uint16", "ushort"}, {"int32", "int"},   {"uint32", "uint"}, {"int64", "long"},
      {"uint64", "ulong"},  {"custom", "uchar"}};
  const std::string name = lower_case(argument.text_or("Type", "float"));
  const auto type = ElementType::find(kNames.contains(name) ? kNames.at(name) : name);
  if (!type)
    argument["Type"].fail(
        fmt::format("the type '{}' is not supported", printable(name.substr(0, 40))));
  return *type;
}

class T1Translator {
 public:
  T1Translation translate(const JsonValue& json) {
    const JsonValue space = json["ConfigurationSpace"];
    const JsonValue kernel = json["KernelSpecification"];
    word_of(kernel, "Language", {"OpenCL"});
    note_others(json, "",
                {"$schema", "ConfigurationSpace", "KernelSpecification", "Budget", "General"});
    note_others(space, "ConfigurationSpace.", {"TuningParameters", "Conditions"});
    note_others(kernel, "KernelSpecification.",
                {"Language", "CompilerOptions", "KernelName", "KernelFile", "GlobalSizeType",
                 "SharedMemory", "GlobalSize", "LocalSize", "ProblemSize", "GridDivX", "GridDivY",
                 "GridDivZ", "Arguments", "ReferenceArguments", "BenchmarkName"});
    if (const auto general = json.find("General"))
      note_others(*general, "General.", {"FormatVersion", "BenchmarkName"});
    read_budget(json);
    if (const auto size = kernel.find("ProblemSize")) {
      names_["ProblemSize"] = python(*size);
      if (!names_["ProblemSize"].items) names_["ProblemSize"].items = std::vector{python(*size)};
    }

    Json parameters = Json::object();
    for (const JsonValue& entry : entries_of(space, "TuningParameters"))
      add_parameter(entry, parameters);
    Json constraints = Json::list();
    for (const JsonValue& entry : entries_of(space, "Conditions")) {
      constraints.add(Json::object(
          {{"holds", "!!" + code(entry["Expression"])}, {"why", entry["Expression"].text()}}));
    }
    Json launch =
        Json::object({{"kernel", kernel["KernelName"].text()}, {"arguments", arguments(kernel)}});
    add_range(kernel, launch);
    result_.description =
        Json::object({{"name", lower_case(kernel["KernelName"].text().substr(0, 64))},
                      {"precisions", Configuration{precision_.value_or(has_doubles_ ? 64 : 32)}},
                      {"sources", std::vector{kernel["KernelFile"].text()}},
                      {"build_options", build_options(kernel)},
                      {"defines", defines_},
                      {"parameters", parameters},
                      {"constraints", constraints},
                      {"buffers", buffers_},
                      {"launches", std::vector{launch}}})
            .line();
    if (!unused_.empty()) {
      result_.notes.push_back(fmt::format("Hone does not use these of the T1 file: {}",
                                          join({unused_.begin(), unused_.end()}, ", ")));
    }
    return result_;
  }

 private:
  void note_others(const JsonValue& json, const std::string& prefix,
                   const std::set<std::string>& used) {
    for (const auto& [key, value] : json.members()) {
      if (used.contains(key) || value.line() == "null" || value.line() == "false") continue;
      unused_.insert(prefix + printable(key.substr(0, 40)));
    }
  }

  void read_budget(const JsonValue& json) {
    for (const JsonValue& entry : entries_of(json, "Budget")) {
      const std::string type =
          word_of(entry, "Type", {"TuningDuration", "ConfigurationCount", "ConfigurationFraction"});
      const JsonValue value = entry["BudgetValue"];
      if (value.real() <= 0 || value.real() > 1e9)
        value.fail("expected more than 0, and 1e9 at most");
      if (type == "tuningduration") result_.budget_s = value.real();
      if (type == "configurationcount") result_.budget_evaluations = value.integer();
      if (type == "configurationfraction") unused_.insert("Budget.ConfigurationFraction");
    }
  }

  // Kernel Tuner gives the compiler none of them, so its files often hold a host compiler's.
  std::string build_options(const JsonValue& kernel) {
    std::vector<std::string> kept;
    for (const JsonValue& entry : entries_of(kernel, "CompilerOptions")) {
      const std::string& option = entry.text();
      const bool is_opencls = option.starts_with("-cl-") || option.starts_with("-D") ||
                              option.starts_with("-I") || option == "-w" ||
                              !option.starts_with('-');
      if (is_opencls || !names_.contains("ProblemSize")) {
        kept.push_back(option);
      } else {
        unused_.insert("the compiler option " + printable(option.substr(0, 40)));
      }
    }
    return join(kept, " ");
  }

  // JSON's numbers and lists are Python's too.
  PythonValue python(const JsonValue& json) const {
    return translate_python(json.is_text() ? json.text() : json.line(), names_, json.place());
  }

  std::string code(const JsonValue& json) const {
    std::string text = python(json).code;
    if (text.empty()) json.fail("expected a number, not a list");
    return text;
  }

  std::string whole(const JsonValue& json) const { return fmt::format("trunc({})", code(json)); }

  void add_parameter(const JsonValue& entry, Json& parameters) {
    note_others(entry, "TuningParameters.", {"Name", "Type", "Values", "Default"});
    const std::string name = entry["Name"].text();
    if (names_.contains(name))
      entry["Name"].fail(fmt::format("the name '{}' is given twice", printable(name)));
    const std::string type = word_of(entry, "Type", {"int", "uint", "float", "bool", "string"});
    const JsonValue given = entry["Values"];
    PythonValue list = python(given);
    if (!list.items) list.items = std::vector{list};
    Configuration values;
    for (PythonValue& item : *list.items) {
      if (item.code.empty()) given.fail("a list as a parameter's value is not supported");
      const Expression::Value value = Expression(item.code, {}, given.place()).evaluate_any({});
      if (value.kind == Expression::Value::Kind::kText) {
        values.push_back(value.bits);
      } else {
        values.push_back(item.is_boolean ? boolean_value(value.bits != 0)
                                         : number_value(value.real()));
        item.code = fmt::format("({})", value.text());
      }
    }
    // CLBlast's kernels, and others after them, take the precision as a parameter.
    if (name == "PRECISION" && values.size() == 1 && find_precision(value_text(values[0]))) {
      precision_ = values[0];
      names_[name] = {value_text(values[0]), false, list.items};
      return;
    }
    Json parameter = Json::object({{"values", values}, {"fractional", type == "float"}});
    auto usual = entry.find("Default");
    if (usual && usual->is_list() && usual->items().size() == 1) usual = usual->items()[0];
    if (usual) {
      const bool is_literal = !usual->is_text() || type == "string";
      parameter.set("default", Json::value(is_literal ? usual->value()
                                                      : parse_value(lower_case(usual->text()))));
    }
    parameters.set(name, std::move(parameter));
    names_[name] = {name, type == "bool", list.items};
  }

  void add_range(const JsonValue& kernel, Json& launch) {
    const JsonValue local = kernel["LocalSize"];
    // Kernel Tuner divides the problem by GridDiv, and leaves GlobalSize unread.
    // A GlobalSize that is worked out from the problem was meant to be read, though.
    const auto stated = kernel.find("GlobalSize");
    const bool is_derived = stated && stated->line().find("ProblemSize") != std::string::npos;
    const bool is_divided =
        names_.contains("ProblemSize") && (!kernel.items_of("GridDivX").empty() || !is_derived);
    const bool counts_groups =
        word_of(kernel, "GlobalSizeType", {"OpenCL", "CUDA", "Vulkan"}) != "opencl";
    std::vector<std::string> globals;
    std::vector<std::string> locals;
    for (const std::string axis : {"X", "Y", "Z"}) {
      const auto group = local.find(axis);
      const std::string& items = locals.emplace_back(group ? whole(*group) : "1");
      if (!is_divided) {
        const auto size = kernel["GlobalSize"].find(axis);
        globals.push_back((size ? whole(*size) : "1") + (counts_groups ? " * " + items : ""));
        continue;
      }
      std::vector<std::string> divisors;
      for (const JsonValue& divisor : entries_of(kernel, "GridDiv" + axis))
        divisors.push_back(code(divisor));
      const std::vector<PythonValue>& problem = names_.at("ProblemSize").items.value();
      const std::string groups = fmt::format(
          "ceil_div({}, {})", globals.size() < problem.size() ? problem[globals.size()].code : "1",
          divisors.empty() ? items : join(divisors, " * "));
      globals.push_back(fmt::format("{} * {}", groups, items));
      for (const auto& [prefix, value] :
           {std::pair("grid_size_", groups), std::pair("block_size_", items)}) {
        const std::string name = prefix + lower_case(axis);
        if (!names_.contains(name)) defines_.set(name, value);
      }
    }
    launch.set("global", globals);
    launch.set("local", locals);
  }

  Json arguments(const JsonValue& kernel) {
    std::map<std::string, JsonValue> references;
    for (const JsonValue& entry : entries_of(kernel, "ReferenceArguments")) {
      references.emplace(entry["TargetName"].text(), entry);
    }
    const bool has_references = !references.empty();
    Json list = Json::list();
    std::size_t number = 0;
    for (const JsonValue& entry : entries_of(kernel, "Arguments")) {
      note_others(entry, "Arguments.",
                  {"Name", "Type", "Size", "TypeSize", "FillType", "FillValue", "DataSource",
                   "AccessType", "MemoryType", "MemType", "Output"});
      const ElementType type = t1_type(entry);
      has_doubles_ = has_doubles_ || type.component == Component::kDouble;
      const std::string memory = word_of(entry, "MemoryType", {"Vector", "Scalar", "Local"});
      ++number;
      if (memory == "scalar") {
        word_of(entry, "FillType", {"Constant"});
        if (is_custom(entry)) entry["Type"].fail("a scalar of a custom type is not supported");
        const JsonValue value = entry["FillValue"];
        list.add(Json::object(
            {{"type", type.name()}, {"value", value.is_number() ? value.line() : code(value)}}));
      } else if (memory == "local") {
        list.add(
            Json::object({{"local_bytes", fmt::format("{} * {}", length(entry), type.bytes())}}));
      } else {
        std::string name = entry.text_or("Name");
        auto reference = references.extract(name);
        if (!is_identifier(name) || name == "i" || name == "step" || names_.contains(name) ||
            !buffer_names_.insert(name).second) {
          name = fmt::format("argument_{}", number);
        }
        buffers_.set(name,
                     buffer(entry, reference ? std::optional(reference.mapped()) : std::nullopt,
                            has_references));
        list.add(name);
      }
    }
    if (!references.empty())
      references.begin()->second["TargetName"].fail("no vector argument has this name");
    if (const auto shared = kernel.find("SharedMemory"); shared && shared->line() != "0") {
      list.add(Json::object({{"local_bytes", whole(*shared)}}));
    }
    return list;
  }

  static bool is_custom(const JsonValue& entry) {
    return lower_case(entry.text_or("Type")) == "custom";
  }

  // A custom type is taken as its bytes.
  std::string length(const JsonValue& entry) const {
    return whole(entry["Size"]) + (is_custom(entry) ? " * " + whole(entry["TypeSize"]) : "");
  }

  Json buffer(const JsonValue& entry, const std::optional<JsonValue>& reference,
              bool has_references) {
    Json made = Json::object({{"type", t1_type(entry).name()}});
    const bool is_file = lower_case(entry.text_or("FillType")) == "binaryraw";
    if (entry.find("Size") || !is_file) made.set("elements", length(entry));
    made.set(is_file ? "file" : "fill",
             fill(entry, {"Constant", "Random", "Generator", "BinaryRaw"}));
    const bool is_written =
        word_of(entry, "AccessType", {"ReadWrite", "ReadOnly", "WriteOnly"}) != "readonly";
    if (reference || is_written)
      made.set("role", reference || !has_references ? "output" : "scratch");
    if (!reference) return made;
    made.set("expected", fill(*reference, {"Constant", "Generator", "BinaryRaw"}));
    const std::string method =
        word_of(*reference, "ValidationMethod",
                {"SideBySideComparison", "SideBySideRelativeComparison", "AbsoluteDifference"});
    // KTT's default threshold, and the difference that its relative comparison always lets pass.
    constexpr double kNegligible = 1e-4;
    const auto given = reference->find("ValidationThreshold");
    const double threshold = given ? given->real() : kNegligible;
    const bool is_relative = method == "sidebysiderelativecomparison";
    if (!t1_type(entry).is_integer()) {
      made.set("tolerance", Json::object({{"absolute", is_relative ? kNegligible : threshold},
                                          {"relative", is_relative ? threshold : 0.0}}));
    }
    if (method == "absolutedifference") {
      result_.notes.emplace_back(
          "AbsoluteDifference bounds each element's difference here, not their sum");
    }
    return made;
  }

  Json fill(const JsonValue& entry, const std::vector<std::string>& kinds) const {
    const std::string kind = word_of(entry, "FillType", kinds);
    const auto value = entry.find("FillValue");
    if (kind == "binaryraw") return entry["DataSource"].text();
    if (kind == "random") return value ? Json::object({{"to", code(*value)}}) : Json("random");
    if (kind == "constant") return Json::object({{"each", value ? code(*value) : "0"}});
    PythonNames names = names_;
    names["i"] = {"i"};
    const std::string each =
        translate_python(entry["DataSource"].text(), names, entry["DataSource"].place()).code;
    return Json::object({{"each", each}});
  }

  T1Translation result_;
  PythonNames names_;
  Json buffers_ = Json::object();
  Json defines_ = Json::object({{"kernel_tuner", 1}});  // as Kernel Tuner has them
  std::set<std::string> buffer_names_;
  std::set<std::string> unused_;
  std::optional<std::int64_t> precision_;
  bool has_doubles_ = false;
};

}  // namespace

bool is_t1(const JsonValue& json) {
  return json.is_object() && (json.find("KernelSpecification") || json.find("ConfigurationSpace"));
}

T1Translation translate_t1(const JsonValue& json) {
  return T1Translator().translate(json);
}

}  // namespace hone
