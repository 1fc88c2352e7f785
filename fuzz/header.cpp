#include "clblast/dialect.hpp"
#include "fuzz/fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hone;
  return fuzz::feed(data, size,
                    [](std::string_view text) { parse_headers(text, "input", kClblastDialect); });
}
