#include "tests/faulty_driver/layer/pose.hpp"

#include <bit>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <sstream>

namespace hone::test {
namespace {

const char* pose_setting(cl_device_info query) {
  return std::getenv(("FAULTY_INFO_" + std::to_string(query)).c_str());
}

}  // namespace

std::optional<std::string> posed_answer(cl_device_info query) {
  const char* setting = pose_setting(query);
  if (setting == nullptr) return std::nullopt;
  const auto width = static_cast<std::size_t>(setting[0] - '0');
  if (width == 0) return std::string(setting + 2) + '\0';
  const std::size_t skipped = std::endian::native == std::endian::little ? 0 : 8 - width;
  std::string bytes;
  for (const std::uint64_t number : posed_numbers(query)) {
    bytes.append(reinterpret_cast<const char*>(&number) + skipped, width);
  }
  return bytes;
}

bool is_refused(cl_device_info query) {
  return std::getenv(("FAULTY_REFUSE_" + std::to_string(query)).c_str()) != nullptr;
}

std::vector<std::uint64_t> posed_numbers(cl_device_info query) {
  const char* setting = pose_setting(query);
  std::istringstream numbers(setting == nullptr ? "" : setting + 2);
  return {std::istream_iterator<std::uint64_t>(numbers), std::istream_iterator<std::uint64_t>()};
}

cl_int reply(const std::string& bytes, std::size_t capacity, void* value, std::size_t* size) {
  if (value != nullptr && capacity < bytes.size()) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, bytes.data(), bytes.size());
  if (size != nullptr) *size = bytes.size();
  return CL_SUCCESS;
}

}  // namespace hone::test
