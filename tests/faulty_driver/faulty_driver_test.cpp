#include "tests/faulty_driver/faulty_driver.hpp"

#include <fmt/core.h>

#include <chrono>
#include <csignal>
#include <set>
#include <thread>

#include "base/os/process.hpp"

namespace hone::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr int kSignalled = 128;

std::string id(int number) {
  return fmt::format("#define ID {}\n", number);
}

auto works(int number) {
  return HasSubstr(fmt::format("{}: wait=0 right=64 untouched=64", number));
}

Outcome probe(const FaultyDriver& driver, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), program("faulty_driver_probe"));
  return run(arguments, driver.environment());
}

TEST(FaultyDriver, LogsBuildsAndLaunches) {
  FaultyDriver driver;
  driver.make_cheap();
  EXPECT_THAT(probe(driver, {"1"}).out, works(1));
  const std::vector<DriverCall> calls = driver.calls();
  ASSERT_EQ(calls.size(), 2);
  EXPECT_EQ(calls[0].kind + " " + calls[0].detail, "build -w");
  EXPECT_EQ(calls[1].kind + " " + calls[1].detail, "launch fill");
  EXPECT_THAT(calls[1].source, HasSubstr(id(1)));
  EXPECT_LT(calls[0].start, calls[0].end);
  EXPECT_LE(calls[0].end, calls[1].start);
}

TEST(FaultyDriver, HitsOnlyTheProgramsOfEachRule) {
  const std::vector<std::pair<Rule, std::string>> effects = {
      {{Fault::kError, Moment::kBuild}, "build=-11 " + std::string(kFaultyBuildLog)},
      {{.fault = Fault::kError, .value = -4}, "launch=-4"},
      {{Fault::kError, Moment::kWait}, "wait=-5"},
      {{Fault::kCorrupt}, "right=62 untouched=64"},
      {{Fault::kOverrun}, "right=64 untouched=63"},
      {{Fault::kZeroTime}, "ns=0 "},
      {{Fault::kBackwardTime}, "ns=-1000 "},
      {{Fault::kAbsurdTime}, "ns=31536000000000000 "},
      {{.fault = Fault::kFixedTime, .value = 7}, "ns=7000 "},
      {{.fault = Fault::kGroupLimit, .value = 8}, "launch=-54 limit=8"},
  };
  FaultyDriver driver;
  std::vector<std::string> ids;
  for (auto [rule, effect] : effects) {
    rule.containing = id(static_cast<int>(ids.size()));
    driver.add(rule);
    ids.push_back(std::to_string(ids.size()));
  }
  ids.emplace_back("99");
  const std::string out = probe(driver, ids).out;
  for (std::size_t i = 0; i < effects.size(); ++i) {
    EXPECT_THAT(out, testing::ContainsRegex(fmt::format("\n{}: [^\n]*{}", i, effects[i].second)));
  }
  EXPECT_THAT(out, works(99));
}

TEST(FaultyDriver, SlowsAndPrints) {
  FaultyDriver driver;
  driver.add({.fault = Fault::kFixedTime, .value = 1});
  driver.add({.fault = Fault::kSlow, .value = 50});
  driver.add({Fault::kPrint});
  EXPECT_THAT(probe(driver, {"1"}).out, AllOf(HasSubstr("noise"), HasSubstr("ns=50001000 ")));
  const DriverCall launch = driver.calls("launch").at(0);
  EXPECT_GE(launch.end - launch.start, 50'000'000);
}

TEST(FaultyDriver, PoisonsLaterLaunches) {
  FaultyDriver driver;
  driver.add({Fault::kPoison, Moment::kLaunch, id(1)});
  driver.add({Fault::kPoisonQuietly, Moment::kLaunch, id(2)});
  EXPECT_THAT(probe(driver, {"1", "3"}).out,
              AllOf(HasSubstr("1: launch=-5"), HasSubstr("3: launch=-5")));
  EXPECT_THAT(probe(driver, {"4", "2", "3"}).out,
              AllOf(works(4), works(2), HasSubstr("3: launch=-5")));
}

TEST(FaultyDriver, EndsTheProcess) {
  FaultyDriver driver;
  driver.add({Fault::kCrash, Moment::kBuild, id(1)});
  driver.add({Fault::kExit, Moment::kLaunch, id(2)});
  driver.add({Fault::kCrash, Moment::kTeardown, id(3)});
  driver.add({Fault::kKillRun, Moment::kBuild, id(4)});
  driver.add({Fault::kExit, Moment::kRelease, id(5), 9});
  EXPECT_EQ(probe(driver, {"1"}).status, kSignalled + SIGSEGV);
  const Outcome exited = probe(driver, {"2"});
  EXPECT_EQ(exited.status, 0);
  EXPECT_THAT(exited.out, Not(HasSubstr("2: ")));
  const Outcome torn = probe(driver, {"3"});
  EXPECT_EQ(torn.status, kSignalled + SIGSEGV);
  EXPECT_THAT(torn.out, works(3));
  EXPECT_EQ(probe(driver, {"--worker", "1"}).status, 0);
  EXPECT_EQ(probe(driver, {"--worker", "4"}).status, kSignalled + SIGKILL);
  EXPECT_EQ(probe(driver, {"5"}).status, 9);
}

TEST(FaultyDriver, Hangs) {
  FaultyDriver driver;
  driver.add({Fault::kHang, Moment::kBuild});
  std::vector<std::string> command = {"env"};
  for (const auto& [name, value] : driver.environment()) {
    command.push_back(fmt::format("{}={}", name, value));
  }
  command.insert(command.end(), {program("faulty_driver_probe"), "1"});
  os::Process process(command, os::Process::Errors::kInherit);
  const auto pause = std::chrono::milliseconds(200);
  for (int i = 0; i < 300 && driver.calls("fault").empty(); ++i) std::this_thread::sleep_for(pause);
  std::this_thread::sleep_for(pause);
  process.kill();
  EXPECT_EQ(process.wait(), kSignalled + SIGKILL);
  EXPECT_EQ(driver.calls("fault").at(0).detail, "hang build");
  EXPECT_EQ(driver.calls("build").at(0).end, 0);
}

TEST(FaultyDriver, CountsOccasionsAcrossProcesses) {
  FaultyDriver driver;
  driver.add({.fault = Fault::kError, .moment = Moment::kStart, .times = 2, .after = 1});
  for (const int status : {0, 1, 1, 0}) EXPECT_EQ(probe(driver, {}).status, status);
}

TEST(FaultyDriver, HitsAShareThatTheSeedChooses) {
  const auto hit_by = [](std::uint64_t seed) {
    FaultyDriver driver;
    driver.add_by_seed(seed, 0.2,
                       {{Fault::kPrint, Moment::kBuild}, {Fault::kSlow, Moment::kBuild}});
    // Nothing needs to be compiled.
    driver.add({Fault::kError, Moment::kBuild});
    std::vector<std::string> ids(300);
    for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = std::to_string(i);
    probe(driver, ids);
    std::map<std::string, std::set<std::string>> sources;
    for (const DriverCall& call : driver.calls("fault")) sources[call.detail].insert(call.source);
    return sources;
  };
  auto sources = hit_by(1);
  EXPECT_NEAR(static_cast<double>(sources["print build"].size()), 30, 15);
  EXPECT_NEAR(static_cast<double>(sources["slow build"].size()), 30, 15);
  for (const auto& source : sources["print build"]) {
    EXPECT_FALSE(sources["slow build"].contains(source));
  }
  EXPECT_EQ(hit_by(1), sources);
  EXPECT_NE(hit_by(2), sources);
}

TEST(FaultyDriver, PosesAsAnotherDevice) {
  FaultyDriver driver;
  driver.pose({.type = CL_DEVICE_TYPE_GPU,
               .vendor = "A \"vendor\"",
               .max_group_size = 32,
               .max_item_sizes = {8, 1, 1},
               .nvidia_capability = {8, 6},
               .amd_board_name = "Board"});
  EXPECT_EQ(probe(driver, {"1"}).out,
            "type=4 vendor=A \"vendor\" board=Board major=8\n1: launch=-55 limit=32\n");
}

}  // namespace
}  // namespace hone::test
