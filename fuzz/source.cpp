// The scanner that finds the kernels and names of an OpenCL source.
#include "family/program_text.hpp"
#include "fuzz/fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hone;
  return fuzz::feed(data, size, [](std::string_view text) {
    fuzz::require(with_only_kernels(text, {}).size() <= text.size());
    shared_program("#define A 1\n", text, {{{"B", 1}}, {{"B", 2}}});
  });
}
