#include "tuner/measure/device_info.hpp"

namespace hone {
namespace {

void visit_device(auto& device, auto visit) {
  visit("index", device.index);
  visit("platform", device.platform);
  visit("index_in_platform", device.index_in_platform);
  visit("vendor", device.identity.vendor);
  visit("type", device.identity.type);
  visit("architecture", device.identity.architecture);
  visit("name", device.identity.name);
  visit("reported_name", device.details.reported_name);
  visit("reported_vendor", device.details.reported_vendor);
  visit("platform_vendor", device.details.platform_vendor);
  visit("platform_version", device.details.platform_version);
  visit("driver_version", device.details.driver_version);
  visit("clock_mhz", device.details.clock_mhz);
  visit("compute_units", device.details.compute_units);
  visit("extensions", device.details.extensions);
  visit("uuid", device.uuid);
  visit("is_host", device.is_host);
  visit("max_group_size", device.max_group_size);
  visit("local_bytes", device.local_bytes);
  visit("global_bytes", device.global_bytes);
  visit("max_buffer_bytes", device.max_buffer_bytes);
}

}  // namespace

bool DeviceInfo::has_extension(std::string_view name) const {
  return details.extensions.find(name) != std::string::npos;
}

bool DeviceInfo::computes_in(Precision precision) const {
  if (precision == Precision::kHalf) {
    // That chip has the extension without listing it.
    return has_extension("cl_khr_fp16") || details.reported_name == "Mali-T628";
  }
  return component_bytes(precision) < 8 || has_extension("cl_khr_fp64");
}

Json to_json(const DeviceInfo& device) {
  Json json = Json::object(
      {{"max_item_sizes", device.max_item_sizes}, {"timer", static_cast<int>(device.timer)}});
  visit_device(device, [&](const char* key, const auto& field) { json.set(key, field); });
  return json;
}

DeviceInfo device_info_from(const JsonValue& json) {
  DeviceInfo device;
  visit_device(device, [&](const char* key, auto& field) { read_field(json[key], field); });
  device.max_item_sizes = json["max_item_sizes"].integers();
  read_field(json["timer"], device.timer);
  return device;
}

}  // namespace hone
