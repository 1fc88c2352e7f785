// A family's description, and the expressions in it.
#include "family/family_reader.hpp"
#include "family/run_plan.hpp"
#include "fuzz/fuzz.hpp"
#include "space/family_space.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hone;
  return fuzz::feed(data, size, [](std::string_view text) {
    const Family family = parse_family(text, "input");
    const Problem problem{family.precisions[0], family.sizes, {}};
    const auto& [name, set] = *family.kernel_sets.begin();
    for (const Rule& rule : constraint_rules(family, name, problem)) rule.holds(family.fallback());
    buffer_bytes(family, problem);
    plan_run(family, set.procedure, family.fallback(), problem);
  });
}
