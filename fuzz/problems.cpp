// A problems file, and with it the reader of CSV.
#include "family/problems.hpp"

#include "family/family_reader.hpp"
#include "fuzz/fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hone;
  return fuzz::feed(data, size, [](std::string_view text) {
    for (const WeightedProblem& problem :
         parse_problems(text, "input", *find_builtin_family("xgemm"))) {
      fuzz::require(problem.calls > 0 && problem.sizes.at("m") > 0);
    }
  });
}
