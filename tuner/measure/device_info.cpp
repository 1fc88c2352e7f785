#include "tuner/measure/device_info.hpp"

namespace hone {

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

Json to_json(const DeviceIdentity& identity) {
  return Json::object({{"vendor", identity.vendor},
                       {"type", identity.type},
                       {"architecture", identity.architecture},
                       {"name", identity.name}});
}

DeviceIdentity identity_from(const JsonValue& json) {
  return {json["vendor"].text(), json["type"].text(), json["architecture"].text(),
          json["name"].text()};
}

Json to_json(const DeviceInfo& device) {
  return Json::object({{"index", device.index},
                       {"platform", device.platform},
                       {"index_in_platform", device.index_in_platform},
                       {"identity", to_json(device.identity)},
                       {"reported_name", device.details.reported_name},
                       {"reported_vendor", device.details.reported_vendor},
                       {"platform_vendor", device.details.platform_vendor},
                       {"platform_version", device.details.platform_version},
                       {"driver_version", device.details.driver_version},
                       {"clock_mhz", device.details.clock_mhz},
                       {"compute_units", device.details.compute_units},
                       {"extensions", device.details.extensions},
                       {"uuid", device.uuid},
                       {"is_host", device.is_host},
                       {"max_group_size", device.max_group_size},
                       {"max_item_sizes", device.max_item_sizes},
                       {"local_bytes", device.local_bytes},
                       {"global_bytes", device.global_bytes},
                       {"max_buffer_bytes", device.max_buffer_bytes},
                       {"timer", static_cast<int>(device.timer)}});
}

DeviceInfo device_info_from(const JsonValue& json) {
  DeviceInfo device;
  device.index = static_cast<std::size_t>(json["index"].integer());
  device.platform = static_cast<std::size_t>(json["platform"].integer());
  device.index_in_platform = static_cast<std::size_t>(json["index_in_platform"].integer());
  device.identity = identity_from(json["identity"]);
  device.details = {json["reported_name"].text(),    json["reported_vendor"].text(),
                    json["platform_vendor"].text(),  json["platform_version"].text(),
                    json["driver_version"].text(),   json["clock_mhz"].integer(),
                    json["compute_units"].integer(), json["extensions"].text()};
  device.uuid = json["uuid"].text();
  device.is_host = json["is_host"].boolean();
  device.max_group_size = json["max_group_size"].integer();
  device.max_item_sizes = json["max_item_sizes"].integers();
  device.local_bytes = json["local_bytes"].integer();
  device.global_bytes = json["global_bytes"].integer();
  device.max_buffer_bytes = json["max_buffer_bytes"].integer();
  device.timer = static_cast<Timer>(json["timer"].integer());
  return device;
}

}  // namespace hone
