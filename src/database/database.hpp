#pragma once

#include "database/lookup.hpp"

// The tables of kernels/, compiled into the library Hone::database.
namespace hone::database {

const Tables& builtin_tables();

inline std::optional<Match> lookup(std::string_view family, Precision precision,
                                   const Device& device) {
  return lookup(builtin_tables(), family, precision, device);
}

inline std::optional<Choice> lookup(std::string_view family, Precision precision,
                                    const Device& device, const Request& request) {
  return lookup(builtin_tables(), family, precision, device, request);
}

}  // namespace hone::database
