// The expressions of a T1 file. description.cpp takes whole T1 files.
#include "family/t1/python.hpp"

#include "family/expression.hpp"
#include "fuzz/fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hone;
  return fuzz::feed(data, size, [](std::string_view text) {
    const PythonValue value = translate_python(text, {{"A", {"A"}}}, "input");
    Expression(value.code, {{"A"}, {}}, "input").evaluate_any(std::vector<std::int64_t>{3});
  });
}
