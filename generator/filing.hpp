#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "generator/remarks.hpp"
#include "tables/table.hpp"

namespace hone {

// Decides under which identity a device's row is written, so that the tree's lookup finds it.
class Filing {
 public:
  // With `as_script`, names lose their leading blanks, as in CLBlast's script.
  Filing(Dialect dialect, bool as_script) : dialect_(dialect), as_script_(as_script) {}

  // Remembers the architecture that a driver gave for the device.
  void learn(const DeviceIdentity& device);

  // Nothing, with a warning, if the dialect cannot hold a row for the device.
  std::optional<DeviceIdentity> file(DeviceIdentity device, Remarks& remarks) const;

  std::string filed_name(const std::string& name) const;

 private:
  std::string infer_architecture(const DeviceIdentity& device, Remarks& remarks) const;

  Dialect dialect_;
  bool as_script_;
  std::map<std::string, std::set<std::string>> reported_;  // NVIDIA's, by loose name
};

}  // namespace hone
