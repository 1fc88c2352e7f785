#include "generator/fold/naming/device_namer.hpp"

#include <utility>

#include "base/text.hpp"
#include "generator/fold/naming/architecture.hpp"

namespace hone {
namespace {

bool is_nvidia_gpu(const Device& device) {
  return short_vendor(device.vendor) == "NVIDIA" && device.type == "GPU";
}

// Otherwise the driver tells none, as clvk and Mesa do, and the row must stay apart from the one
// that NVIDIA's own driver finds.
bool predates_architectures(const Run* run) {
  return run == nullptr || (run->source != Run::Source::kHone &&
                            (run->details.driver_version.empty() ||
                             run->details.driver_version.find("CUDA") != std::string::npos));
}

}  // namespace

void DeviceNamer::learn(const Device& device) {
  if (is_nvidia_gpu(device) && !device.architecture.empty()) {
    reported_[loose_identity(device).name].insert(device.architecture);
  }
}

std::string DeviceNamer::infer_architecture(const Device& device, Remarks& remarks) const {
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

std::optional<Device> DeviceNamer::file(Device device, const Run* run, Remarks& remarks) const {
  if (device.architecture == "default") device.architecture.clear();
  if (device.architecture.empty() && is_nvidia_gpu(device) && predates_architectures(run)) {
    device.architecture = infer_architecture(device, remarks);
  }
  return format_.filed(std::move(device), run, remarks);
}

}  // namespace hone
