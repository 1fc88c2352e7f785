// Part of every test program, whichever parts of test_support it uses.
#include "tests/support/test_driver.hpp"

namespace {

[[maybe_unused]] const std::string& test_driver_in_use = hone::test::use_test_driver();

}  // namespace
