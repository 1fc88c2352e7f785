#include <chrono>
#include <cstdlib>
#include <thread>

#include "base/os/process.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "tests/generator/workspace.hpp"

namespace hone::test {
namespace {

void add_families(Workspace& tree, const std::string& device, int families) {
  for (int i = 0; i < families; ++i) {
    tree.add(ClblastFile{gpu(device), {{{i, std::ssize(device)}, 1}}, fmt::format("family{}", i)});
  }
}

void restore(const fs::path& folder, const Snapshot& files) {
  fs::remove_all(folder);
  for (const auto& [name, text] : files) replace_file(folder / name, text);
}

TEST(Check, WritesNothingShowsTheDifferenceAndFails) {
  Workspace tree;
  tree.add(demo_result(gpu("A"), {{{1, 1}, 1}, {{2, 2}, 2}}));
  tree.generate();
  EXPECT_EQ(tree.run_generate({"--check"}).status, 0);
  const Snapshot before = tree.files();
  tree.add(demo_result(gpu("B"), {{{2, 2}, 1}, {{1, 1}, 1.1}}));
  const Outcome outcome = tree.run_generate({"--check"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("demo_32.hpp\n+        {\"device\", \"B\", {2, 2}},\n\n"));
  EXPECT_EQ(tree.files(), before);
}

// HONE_KILL_ROUNDS=100 makes this the long version.
TEST(Killed, LeavesEachFileOldOrNewAndASecondRunCompletesTheSet) {
  using Clock = std::chrono::steady_clock;
  const char* asked = std::getenv("HONE_KILL_ROUNDS");
  const std::int64_t rounds = parse_integer(asked != nullptr ? asked : "").value_or(6);
  Random random(1);
  for (const bool is_clblast : {false, true}) {
    Workspace tree(is_clblast);
    add_families(tree, "Old", 4);
    tree.generate();
    const Snapshot before = tree.files();
    add_families(tree, "Newer", 6);
    const auto start = Clock::now();
    os::run(tree.generate_command());
    const auto duration = Clock::now() - start;
    const Snapshot after = tree.files();
    ASSERT_NE(before, after);
    for (std::int64_t round = 0; round < rounds / 2; ++round) {
      restore(tree.options.folder, before);
      os::Process process(tree.generate_command(), os::Process::Errors::kDiscard);
      std::this_thread::sleep_for(duration * random.uniform());
      process.kill();
      process.wait();
      const Snapshot found = tree.files();
      for (const auto& [name, text] : after) {
        const auto state = [&, &name = name](const Snapshot& files) {
          return files.contains(name) ? files.at(name) : "absent";
        };
        EXPECT_THAT(state(found), testing::AnyOf(text, state(before))) << name;
      }
      tree.generate();
      EXPECT_EQ(tree.files(), after);
    }
  }
}

// A kill seldom falls between two renames, so this stops at each of those moments.
TEST(Killed, AfterAnyNumberOfFilesASecondRunCompletesTheSet) {
  for (const bool is_clblast : {false, true}) {
    Workspace tree(is_clblast);
    add_families(tree, "Old", 1);
    tree.generate();
    const Snapshot before = tree.files();
    add_families(tree, "Newer", 2);
    tree.generate();
    const Snapshot after = tree.files();
    for (std::vector<FileChange> done = tree.plan.files; !done.empty(); done.pop_back()) {
      restore(tree.options.folder, before);
      apply_changes(tree.options.folder, done);
      tree.generate();
      EXPECT_EQ(tree.files(), after);
    }
  }
}

TEST(FullDisk, ChangesNothingAndALaterRunWorks) {
  Workspace tree;
  add_families(tree, "Old", 2);
  tree.generate();
  const Snapshot before = tree.files();
  add_families(tree, "New", 3);
  // The last header alone is too large for the limit on files.
  tree.add(ClblastFile{gpu(std::string(9000, 'x')), {{{1, 1}, 1}}, "last"});
  std::vector<std::string> command = tree.generate_command();
  command.insert(command.begin(), {"sh", "-c", R"(trap '' XFSZ; ulimit -f 8; exec "$@")", "sh"});
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("last_32.hpp"));
  EXPECT_EQ(tree.files(), before);
  EXPECT_FALSE(fs::exists(tree.options.folder / "kernels" / "last"));
  EXPECT_EQ(tree.run_generate().status, 0);
  EXPECT_EQ(tree.find(gpu("New"), "family2"), "device A=2 B=3");
}

TEST(TwoRuns, TheSlowerOneNeverDropsTheRowsOfTheFaster) {
  Workspace tree;
  tree.add(demo_result(gpu("Slow"), {{{1, 1}, 1}}));
  const UpdatePlan slow = plan_generation(load_inputs({tree.results}), tree.options);
  tree.drop_results();
  tree.add(demo_result(gpu("Fast"), {{{2, 2}, 1}}));
  tree.generate();
  EXPECT_THAT(error_of([&] { apply(slow); }), HasSubstr("changed by something else"));
  EXPECT_EQ(tree.find(gpu("Fast")), "device A=2 B=2");
}

}  // namespace
}  // namespace hone::test
