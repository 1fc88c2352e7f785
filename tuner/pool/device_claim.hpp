#pragma once

#include <list>

#include "base/os/file.hpp"
#include "tuner/pool/pool.hpp"

namespace hone {

// Keeps other runs on this machine off the devices, whose timings they would disturb.
class DeviceClaim {
 public:
  // Waits until they are free or `gives_up`, and tells the user once that it does.
  DeviceClaim(const std::vector<DeviceGroup>& groups,
              const std::function<void(const std::string&)>& tell,
              const std::function<bool()>& gives_up);

  bool is_held() const { return is_held_; }

 private:
  std::list<os::FileLock> locks_;
  bool is_held_ = true;
};

}  // namespace hone
