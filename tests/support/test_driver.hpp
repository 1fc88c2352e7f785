#pragma once

#include <filesystem>
#include <map>
#include <string>

// Tests and the programs that they start see one OpenCL driver, whatever else the machine has: the
// installed one whose library has $HONE_TEST_DRIVER in its name, by default "pocl".
namespace hone::test {

// Hides the other drivers, and returns this one's library. Every program that links test_support
// does it before main. Without PoCL, the first driver that is listed serves. Where the loader has
// no such list, as on Windows and macOS, nothing is hidden and the result is empty.
const std::string& use_test_driver();

// Fills the folder, and returns the variables with which a loader finds that driver and no other.
std::map<std::string, std::string> only_driver(const std::string& library,
                                               const std::filesystem::path& folder);

}  // namespace hone::test
