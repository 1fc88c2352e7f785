#include "fuzz/fuzz.hpp"
#include "tuner/search/recorded_space.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hone;
  return fuzz::feed(data, size, [](std::string_view text) {
    const RecordedSpace recorded = text.starts_with('{') ? parse_recorded_json(text, "input")
                                                         : parse_recorded_space(text, "input");
    fuzz::require(recorded.space().allows(recorded.time_ms.begin()->first));
  });
}
