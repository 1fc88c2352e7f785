#pragma once

#include <optional>
#include <vector>

#include "generator/defaults/tuned_device.hpp"

namespace hone {

// The devices of an architecture, of a vendor or of a whole table that have timings.
struct DefaultGroup {
  RowKey key;
  std::vector<const TunedDevice*> devices;
  const Columns& columns;
};

// Which runs make a device's row, and which configuration a group's default. This class is Hone's
// own rule.
class FoldRule {
 public:
  virtual ~FoldRule() = default;

  virtual Answer answer(const RunList& runs, const Family* description, const RowPurpose& purpose,
                        Remarks& remarks) const {
    return {group_runs(runs), description, purpose, remarks};
  }

  // Whether a row is safe from slight results and from another tuner's database, which may be older
  // than the headers, and whether defaults are chosen by problem and by type, with shortlists.
  virtual bool is_careful() const { return true; }

  // If a rule has none, the group gets the safe, measured configuration that serves it best.
  virtual std::optional<Configuration> own_default(const DefaultGroup& /*group*/) const {
    return std::nullopt;
  }
};

}  // namespace hone
