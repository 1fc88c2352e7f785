#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "runtime/driver.hpp"

namespace hone::runtime {

using SharedProgram = std::shared_ptr<std::remove_pointer_t<cl_program>>;

// That a process keeps, and that each Kernel does.
inline constexpr std::size_t kMostPrograms = 128;

// Empty if the environment names none.
std::filesystem::path default_cache_folder();

// Changes with the device and its driver.
std::string driver_of(cl_device_id device);

// From this process's programs, else from the cache folder, else from the compiler. A folder that
// is damaged or cannot be written only costs time. Throws an Error with the compiler's complaint.
SharedProgram build_program(const QueueInfo& queue, const std::string& source,
                            const std::string& options, const std::filesystem::path& cache_folder);

}  // namespace hone::runtime
