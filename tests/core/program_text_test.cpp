#include "family/program_text.hpp"

#include "tests/support/support.hpp"

namespace hone {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(ProgramText, VariantsGetTheirOwnNames) {
  const std::string program =
      shared_program("#define SIZED(n) __attribute__((n))\n",
                     "#define TWICE (2 * W)\ntypedef struct { int x; } pair; // ignored(\n"
                     "_Pragma(\"x\") int _helper(int a) { return inner(a); }\n"
                     "__kernel SIZED(W) void entry() {}\n",
                     {{{"W", 1}}, {{"W", 2}}})
          .value();
  for (const char* line :
       {"#define entry entry_variant1\n", "#define _helper _helper_variant0\n",
        "#define pair pair_variant1\n", "#undef TWICE\n", "#undef W\n", "#define W 2\n"}) {
    EXPECT_THAT(program, HasSubstr(line));
  }
  for (const char* line :
       {"SIZED_variant", "#undef SIZED", "inner_variant", "ignored_variant", "_Pragma_variant"}) {
    EXPECT_THAT(program, Not(HasSubstr(line)));
  }
}

TEST(ProgramText, SharesNothingThatCannotBeUndone) {
  EXPECT_FALSE(shared_program("", "#include \"other.h\"\n", {{}, {}}));
  EXPECT_FALSE(shared_program("#define A 1\n", "#undef A\n", {{}, {}}));
}

TEST(ProgramText, EmptiesOnlyKernelsThatNothingNeeds) {
  const std::string head =
      "int f() { return 1; }\n#if A\n__kernel\n#else\n__kernel __attribute__((x(1)))\n#endif\n";
  EXPECT_EQ(with_only_kernels(head + "void idle() { /* } */\n#if B\nif (f()) { g(); "
                                     "}\n#endif\n}\n__kernel void used() { f(); }",
                              {"used"}),
            head + "void idle() {\n\n\n\n}\n__kernel void used() { f(); }");
  for (const char* source : {
           "__kernel void called() { f(); } __kernel void used() { called(); }",
           "__kernel void idle() {\n#define NEEDED 1\n} __kernel void used() {}",
           "#if A\nkernel void idle() {\n#else\nvoid other() {\n#endif\n} kernel void used() {}",
           "#define NAME used\n__kernel void NAME() { f(); }",
           "__kernel void used() {} __kernel void broken(int n }",
       }) {
    EXPECT_EQ(with_only_kernels(source, {"used"}), source);
  }
}

TEST(ProgramText, TakesNoBraceOrQuoteFromALiteral) {
  const auto source = [](const std::string& idle_body) {
    return "__kernel void idle() {" + idle_body + R"(} __kernel void used() { put('{', "\"{"); })";
  };
  for (const char* body : {R"(put('}');)", R"(put('"');)", R"(put("\"}");)", R"(put('\'');)"})
    EXPECT_EQ(with_only_kernels(source(body), {"used"}), source(""));
}

}  // namespace
}  // namespace hone
