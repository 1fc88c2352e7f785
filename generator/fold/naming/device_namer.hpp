#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "base/remarks.hpp"
#include "generator/fold/tree.hpp"

namespace hone {

// Decides under which identity a device's row is written, so that the tree's lookup finds it.
class DeviceNamer {
 public:
  explicit DeviceNamer(const TreeFormat& format) : format_(format) {}

  // Remembers the architecture that a driver gave for the device.
  void learn(const Device& device);

  // The device is that of `run`, or of an old row if that is null. Nothing, with a warning, if the
  // tree cannot hold a row for it.
  std::optional<Device> file(Device device, const Run* run, Remarks& remarks) const;

 private:
  std::string infer_architecture(const Device& device, Remarks& remarks) const;

  const TreeFormat& format_;
  std::map<std::string, std::set<std::string>> reported_;  // NVIDIA's, by loose name
};

}  // namespace hone
