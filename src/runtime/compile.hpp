#pragma once

#include <string>
#include <string_view>

#include "runtime/driver.hpp"

// Every program of a family is built here, for the tuner and for the runtime.
namespace hone::runtime {

// Both throw an Error. Its status is CL_BUILD_PROGRAM_FAILURE if the program or the options are at
// fault, and then its message is the compiler's complaint.
Owned<cl_program> build_source(cl_context context, cl_device_id device, const std::string& source,
                               const std::string& options);
Owned<cl_program> build_binary(cl_context context, cl_device_id device, std::string_view binary,
                               const std::string& options);

// Empty if the driver gives none.
std::string binary_of(cl_program program, cl_device_id device);

}  // namespace hone::runtime
