#include <chrono>
#include <csignal>
#include <random>
#include <thread>

#include "base/files.hpp"
#include "base/mailbox.hpp"
#include "base/os/file.hpp"
#include "base/os/process.hpp"
#include "base/os/system.hpp"
#include "tests/support/support.hpp"

namespace hone {
namespace {

using namespace std::chrono_literals;
using Errors = os::Process::Errors;
using testing::HasSubstr;

constexpr int kKilled = 128 + 9;

std::string child() {
  return test::program("os_test_child");
}

std::string read_line(os::Process& process) {
  std::string line;
  for (std::string bytes; !line.ends_with('\n') && !(bytes = process.read()).empty();) {
    line += bytes;
  }
  return line;
}

bool becomes_free(const std::filesystem::path& file) {
  os::FileLock lock(file);
  for (int attempt = 0; attempt < 3000; ++attempt) {
    if (lock.try_lock()) return true;
    std::this_thread::sleep_for(10ms);
  }
  return false;
}

TEST(Process, PassesAnyArgumentsUnchanged) {
  const std::vector<std::string> pieces = {"\\", "\\", "\"", " ", "\t", "\n", "\r",     "a",
                                           "*",  "?",  "'",  "^", "&",  "é",  "%PATH%", "日本"};
  std::mt19937 random(1);
  std::vector<std::string> command = {child(), "echo"};
  std::string expected;
  for (int i = 0; i < 500; ++i) {
    std::string word;
    for (auto length = random() % 7; length > 0; --length) word += pieces[random() % pieces.size()];
    command.push_back(word);
    expected += word + '\0';
  }
  EXPECT_EQ(os::run(command).output, expected);
}

TEST(Process, GivesTheStatusAndRoutesErrors) {
  const os::Finished mixed = os::run({child(), "fail"});
  EXPECT_EQ(mixed.status, 7);
  EXPECT_EQ(mixed.output, "out\nerr\n");
  EXPECT_EQ(os::run({child(), "fail"}, Errors::kDiscard).output, "out\n");
  const test::Outcome parted = test::run({child(), "fail"});
  EXPECT_EQ(parted.out, "out\n");
  EXPECT_EQ(parted.err, "err\n");
}

TEST(Process, InheritsTheEnvironment) {
  os::set_environment("HONE_OS_TEST", "é 日本");
  EXPECT_EQ(test::run({child(), "environment", "HONE_OS_TEST"}, {{"HONE_OS_TEST", "x"}}).out, "x");
  EXPECT_EQ(os::run({child(), "environment", "HONE_OS_TEST"}).output, "é 日本");
}

TEST(Process, NamesAMissingProgram) {
  EXPECT_THAT(test::error_of([] { os::run({"hone-no-such-program"}); }),
              HasSubstr("cannot start hone-no-such-program: "));
}

TEST(ParentChannel, CarriesBytesAndNothingThatTheChildPrints) {
  os::Process worker({child(), "serve"}, Errors::kDiscard);
  for (const std::string& line : {std::string("a\r\x1a\xff\n"), std::string(1 << 20, 'x') + '\n'}) {
    ASSERT_TRUE(worker.write(line));
    EXPECT_EQ(read_line(worker), line);
  }
}

TEST(ParentChannel, AWorkerPastItsTimeLimitIsKilledWhileAnotherCarriesOn) {
  os::Process stuck({child(), "serve"}, Errors::kDiscard);
  os::Process other({child(), "serve"}, Errors::kDiscard);
  stuck.write("started\n");
  ASSERT_EQ(read_line(stuck), "started\n");
  stuck.write("hang\n");
  Mailbox<std::string> answers;
  std::thread reader([&] { answers.put(stuck.read()); });
  EXPECT_EQ(answers.take(200ms), std::nullopt);
  stuck.kill();
  EXPECT_EQ(answers.take(), "");
  reader.join();
  EXPECT_EQ(stuck.wait(), kKilled);
  EXPECT_FALSE(stuck.write("too late\n"));
  other.write("alive\n");
  EXPECT_EQ(read_line(other), "alive\n");
}

TEST(ParentChannel, ACrashEndsTheWorkerWithItsSignal) {
  os::Process worker({child(), "serve"}, Errors::kDiscard);
  worker.write("crash\n");
  EXPECT_EQ(worker.read(), "");
  EXPECT_THAT(worker.wait(), testing::AnyOf(128 + SIGSEGV, /* AddressSanitizer's */ 1));
}

#ifndef _WIN32
TEST(ParentChannel, LeavesARequestToTerminateToTheParent) {
  os::Process worker({child(), "serve"}, Errors::kDiscard);
  worker.write("terminate\n");
  EXPECT_EQ(read_line(worker), "terminate\n");
}
#endif

TEST(ParentChannel, AHungWorkerEndsWhenItsInputCloses) {
  os::Process worker({child(), "serve"}, Errors::kDiscard);
  worker.write("hang\n");
  worker.close_input();
  EXPECT_EQ(worker.read(), "");
  EXPECT_EQ(worker.wait(), kKilled);
}

TEST(ParentChannel, NoWorkerOutlivesItsParent) {
  for (const bool is_killed : {false, true}) {
    const test::TempFolder folder;
    os::Process parent({child(), "start-holder", (folder / "lock").string()}, Errors::kDiscard);
    ASSERT_EQ(read_line(parent), "held\n");
    ASSERT_FALSE(os::FileLock(folder / "lock").try_lock());
    is_killed ? parent.kill() : parent.close_input();
    EXPECT_TRUE(becomes_free(folder / "lock"));
  }
}

TEST(FileLock, KeepsOutOtherLocksButNotReadersOrWriters) {
  const test::TempFolder folder;
  const std::filesystem::path path = folder / "é 日本 🙂.journal";
  {
    os::FileLock lock(path);
    ASSERT_TRUE(lock.try_lock());
    os::Process rival({child(), "hold", path.string()}, Errors::kDiscard);
    EXPECT_EQ(read_line(rival), "refused\n");
    os::File file(path);
    file.append("one\ntorn");
    file.truncate(4);
    os::File(path).append("two\n");
    file.append("three\n");
    file.sync();
    EXPECT_EQ(test::content_of(path), "one\ntwo\nthree\n");
  }
  EXPECT_TRUE(becomes_free(path));
}

TEST(File, NarrowPathsAreUtf8) {
  EXPECT_EQ(std::filesystem::path("é 日本 🙂🙂 z"),
            std::filesystem::path(u8"é 日本 🙂🙂 z"));
}

TEST(File, NamesThePathThatItCannotWrite) {
  const test::TempFolder folder;
  EXPECT_THAT(test::error_of([&] { const os::File file(folder / "missing" / "é"); }),
              testing::AllOf(HasSubstr("cannot write "), HasSubstr("é: ")));
}

TEST(ControlGroups, TheLowestLimitOnTheWayUpCounts) {
  const test::TempFolder root;
  const auto limit = [&] { return os::control_group_memory(root.path()); };
  EXPECT_EQ(limit(), std::nullopt);
  replace_file(root / "proc/self/cgroup", "0::/slurm/job_7/step_0\n");
  replace_file(root / "sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n");
  replace_file(root / "sys/fs/cgroup/slurm/job_8/memory.max", "1\n");
  EXPECT_EQ(limit(), std::nullopt);
  replace_file(root / "sys/fs/cgroup/memory.max", "9000\n");
  EXPECT_EQ(limit(), 9000U);
  replace_file(root / "sys/fs/cgroup/slurm/job_7/memory.max", "8000\n");
  EXPECT_EQ(limit(), 8000U);
  replace_file(root / "sys/fs/cgroup/slurm/memory.high", "7000\n");
  EXPECT_EQ(limit(), 7000U);
}

TEST(ControlGroups, Version1HasATreeForMemory) {
  const test::TempFolder root;
  replace_file(root / "proc/self/cgroup", "5:cpu:/other\n4:memory:/slurm/job_7\n0::/\n");
  replace_file(root / "sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  replace_file(root / "sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1\n");
  replace_file(root / "sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes", "6000\n");
  EXPECT_EQ(os::control_group_memory(root.path()), 6000U);
}

}  // namespace
}  // namespace hone
