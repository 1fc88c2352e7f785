// Our results, CLBlast's, and its database.json.
#include "clblast/result_reader.hpp"
#include "fuzz/fuzz.hpp"
#include "inputs/inputs.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hone;
  Remarks remarks;
  fuzz::feed(data, size,
             [&](std::string_view text) { parse_clblast_database(text, "input", remarks); });
  return fuzz::feed(data, size,
                    [&](std::string_view text) { full_reader().parse(text, "input", remarks); });
}
