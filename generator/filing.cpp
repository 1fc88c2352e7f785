#include "generator/filing.hpp"

#include <utility>

#include "base/text.hpp"
#include "generator/architecture.hpp"
#include "tables/header.hpp"

namespace hone {
namespace {

bool is_nvidia_gpu(const DeviceIdentity& device) {
  return short_vendor(device.vendor) == "NVIDIA" && device.type == "GPU";
}

}  // namespace

void Filing::learn(const DeviceIdentity& device) {
  if (is_nvidia_gpu(device) && !device.architecture.empty()) {
    reported_[loose_identity(device).name].insert(device.architecture);
  }
}

std::string Filing::infer_architecture(const DeviceIdentity& device, Remarks& remarks) const {
  const auto reported = reported_.find(loose_identity(device).name);
  const std::vector<std::string> found =
      reported == reported_.end()
          ? nvidia_architectures(device.name)
          : std::vector<std::string>(reported->second.begin(), reported->second.end());
  if (found.size() == 1) return found[0];
  remarks.warn("{} is filed without an architecture: none was recorded, and the model is {}",
               printable(device.name),
               found.empty() ? "unknown" : "ambiguous (" + printable(join(found, ", ")) + ")");
  return "";
}

std::string Filing::filed_name(const std::string& name) const {
  if (dialect_ == Dialect::kHone) return name;
  return clblast_stored_name(as_script_ ? trim(name) : name);
}

std::optional<DeviceIdentity> Filing::file(DeviceIdentity device, Remarks& remarks) const {
  if (device.architecture == "default") device.architecture.clear();
  if (device.architecture.empty() && is_nvidia_gpu(device)) {
    device.architecture = infer_architecture(device, remarks);
  }
  if (dialect_ == Dialect::kHone) return device;

  const std::string reported = std::exchange(device.name, filed_name(device.name));
  device.vendor = short_vendor(device.vendor);
  if (device.name == "default" || (device.vendor == "default" && device.type == "default") ||
      (device.vendor + device.architecture).find('\0') != std::string::npos) {
    remarks.warn("left out '{}': CLBlast's tables cannot hold a device of that identity",
                 printable(reported));
    return std::nullopt;
  }
  if (device.name != reported.substr(0, kClblastNameBytes)) {
    remarks.warn(
        "CLBlast's lookup will never find the row of '{}': it compares the first {} bytes of the "
        "name with '{}'",
        printable(reported), kClblastNameBytes, printable(device.name));
  }
  return device;
}

}  // namespace hone
