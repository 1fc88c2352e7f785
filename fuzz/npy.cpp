#include "family/data/data_file.hpp"
#include "fuzz/fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hone;
  return fuzz::feed(data, size, [](std::string_view bytes) {
    const ElementType type{static_cast<Component>(bytes.size() % 11)};
    fuzz::require(parse_npy(bytes, type, "input").size() % type.bytes() == 0);
  });
}
