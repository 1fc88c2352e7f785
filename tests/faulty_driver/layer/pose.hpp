#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace hone::test {

// The bytes that answer a device query, where the environment gives any.
std::optional<std::string> posed_answer(cl_device_info query);

bool is_refused(cl_device_info query);

// The same for a query that is answered by numbers; empty where it gives none.
std::vector<std::uint64_t> posed_numbers(cl_device_info query);

// Answers a query as OpenCL's clGet*Info functions do.
cl_int reply(const std::string& bytes, std::size_t capacity, void* value, std::size_t* size);

}  // namespace hone::test
