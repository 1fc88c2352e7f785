#include "base/text.hpp"
#include "family/reading/description_reader.hpp"

namespace hone {

// The one foreign kernel set so far is CLBlast's.
void DescriptionReader::read_foreign_tuner(const JsonValue& root) {
  for (auto& [name, set] : family_.kernel_sets)
    set.is_foreign = name + "_tuner" == kForeignTunerKey;
  if (!root.find(kForeignTunerKey)) return;
  const JsonValue json = root[kForeignTunerKey];
  json.allow_keys({"suffix", "arguments", "stages"});
  family_.foreign_tuner = {json["suffix"].text(), json["arguments"].texts(), {}};
  for (const JsonValue& item : json["stages"].items()) {
    family_.foreign_tuner->stages.push_back(stage(item));
    if (family_.foreign_tuner->stages.size() > 16) item.fail("over the limit of 16 stages");
  }
}

Stage DescriptionReader::stage(const JsonValue& json) {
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
  if (const auto fraction = json.find("fraction")) read.fraction = fraction->integer(1, 1'000'000);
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

}  // namespace hone
