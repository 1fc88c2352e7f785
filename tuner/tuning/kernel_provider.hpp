#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tables/known_rows.hpp"
#include "tuner/measure/workload.hpp"
#include "tuner/pool/workers.hpp"

namespace hone {

// A kernel set as a run meets it: its sources, its database, and the library that uses its rows.
// This base class is a set whose description says everything, and which no library uses.
class KernelProvider {
 public:
  KernelProvider(std::string set, KnownRows rows, FoundLibrary library = {})
      : set_(std::move(set)), rows_(std::move(rows)), library_(std::move(library)) {}
  virtual ~KernelProvider() = default;

  const std::string& set() const { return set_; }
  const KnownRows& rows() const { return rows_; }
  const std::string& library() const { return library_.name; }
  const std::string& why_no_library() const { return library_.why_missing; }

  // Whether half precision needs a device that computes in it. Storing halves needs no extension.
  virtual bool needs_half_arithmetic() const { return false; }
  // Whether the library does the family's work with kernels of its own.
  virtual bool has_rival(const Family& /*family*/) const { return false; }

  virtual Workload workload(const Family& family, Precision precision,
                            const DeviceInfo& /*device*/) const {
    return assemble_workload(family, set_, precision);
  }

  // The library's routines that must run correctly with a family's winner.
  virtual std::vector<std::string> routines_to_verify(const Workload& /*workload*/) const {
    return {};
  }

  // A remark for every result in that precision, if any.
  virtual std::optional<std::string> note(Precision precision) const {
    if (precision != Precision::kHalf || set_ != kBuiltinSet) return std::nullopt;
    return "half is storage only: the arithmetic is in single precision";
  }

 private:
  std::string set_;
  KnownRows rows_;
  FoundLibrary library_;
};

}  // namespace hone
