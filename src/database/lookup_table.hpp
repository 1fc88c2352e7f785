// The structure of generated tables, in C++17. See lookup.hpp.
#ifndef HONE_DATABASE_LOOKUP_TABLE_HPP
#define HONE_DATABASE_LOOKUP_TABLE_HPP

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "lookup_device.hpp"
#include "precision.hpp"

// Generated tables leave out their Details where a program has included an older lookup first.
#define HONE_DATABASE_HAS_DETAILS

namespace hone::database {

enum class Level { kDevice, kArchitecture, kVendor, kGlobal };

// One value per parameter name. A group without a default has none.
using Default = Values;

inline constexpr bool kPartial = true;  // marks a row whose tuning was stopped early
inline constexpr bool kSlight = true;   // marks a row from a toy size or a few evaluations
inline constexpr bool kNotText = false;

// A value that is text, a fraction or a boolean. Among Values it is a code of 2^62 or more.
struct Spelled {
  std::string spelling;
  bool is_text = true;

  operator std::int64_t() const {
    std::uint64_t hash = is_text ? 0xcbf29ce484222325 : 0;  // FNV-1a
    for (const char c : spelling) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
    return static_cast<std::int64_t>(hash >> 2 | std::uint64_t{1} << 62);
  }
};

// Programs mix copies of the lookup from several releases, so these three must keep their layout.
struct DeviceRow {
  std::string name;
  Values values;
  bool partial = false;
};

struct ArchitectureGroup {
  std::string name;  // empty for devices whose driver tells none
  Values default_values;
  std::vector<DeviceRow> devices;
};

struct VendorGroup {
  std::string name;
  std::string type;
  Values default_values;
  std::vector<ArchitectureGroup> architectures;
};

// What a row needs of the sizes and the device, as formulas such as "(== (% m MWG) 0)".
struct Requirements {
  // Name and formula of each size's default and of other constants, each after those that it uses.
  std::vector<std::pair<std::string, std::string>> defaults = {};
  std::vector<std::string> constraints = {};
  std::string work_group = {};    // work-items
  std::string local_memory = {};  // bytes
};

inline bool operator==(const Requirements& a, const Requirements& b) {
  return a.defaults == b.defaults && a.constraints == b.constraints &&
         a.work_group == b.work_group && a.local_memory == b.local_memory;
}

struct ProblemRow {
  std::string sizes;  // "k=64 m=4096 n=16"
  Values values;
};

// More about the row of a device or group. The fields that its level does not look at are empty.
struct RowDetails {
  Level level;
  Device device;
  std::vector<ProblemRow> problems;
  bool slight = false;
};

// For the unknown architectures that are nearest to this one, where its own default will not do.
struct NeighbourDefault {
  Device architecture;
  Values values;
};

struct Details {
  Requirements requirements = {};
  std::vector<RowDetails> rows = {};
  std::vector<NeighbourDefault> neighbours = {};
  std::vector<Values> spares =
      {};  // for sizes and small devices that the global default cannot serve
  std::vector<Spelled> spellings = {};
};

// The namespace keeps the linker from taking this for the shorter Table of an older copy.
inline namespace with_details {

// One family in one precision.
struct Table {
  std::string family;
  Precision precision;
  std::string kernel_set;
  std::vector<std::string> parameter_names;
  Values default_values;
  std::vector<VendorGroup> vendors;
  Details details = {};
};

}  // namespace with_details

using Tables = std::vector<const Table*>;

}  // namespace hone::database

#endif
