#include "tuner/pool/device_claim.hpp"

#include <fmt/core.h>

#include <thread>

#include "base/os/system.hpp"
#include "base/text.hpp"

namespace hone {

DeviceClaim::DeviceClaim(const std::vector<DeviceGroup>& groups,
                         const std::function<void(const std::string&)>& tell,
                         const std::function<bool()>& gives_up) {
  // In one order for everybody, so that two runs cannot each hold what the other waits for.
  std::map<std::string, std::string> wanted;
  for (const DeviceGroup& group : groups) {
    for (const DeviceInfo& device : group) {
      const std::string id = !device.uuid.empty()
                                 ? device.uuid
                                 : fmt::format("{} {}", device.identity.name, device.index);
      wanted[device.is_host ? "host" : fingerprint(id)] = device.identity.name;
    }
  }
  for (const auto& [key, name] : wanted) {
    os::FileLock& lock =
        locks_.emplace_back(os::temporary_folder() / fmt::format("hone-device-{}.lock", key));
    if (lock.try_lock()) continue;
    tell(fmt::format("waiting for another run of hone to finish with {}", printable(name)));
    while (!lock.try_lock() && (is_held_ = !gives_up()))
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

}  // namespace hone
