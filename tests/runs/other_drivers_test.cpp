// Whole runs on drivers and systems that behave as other vendors' do.
#include <algorithm>

#include "tests/runs/run_test.hpp"
#include "tests/support/test_driver.hpp"

namespace hone::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class OtherDrivers : public RunTest {
 protected:
  Outcome devices() const { return start({program("hone"), "devices"}); }

  // The candidates really take 60, 5 and 60 ms, as the driver sleeps that long.
  void expect_timed_by_the_host(const Rule& timer) {
    describe_toy(3);
    for (const int value : {1, 2, 3}) {
      driver_.add({Fault::kSlow, Moment::kLaunch, toy(value), value == 2 ? 5 : 60});
    }
    driver_.add(timer);
    const Outcome outcome = tune_toy();
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("the host's clock times its launches"));
    EXPECT_EQ(result().timer, "host");
    EXPECT_EQ(result().winner, Configuration{2});
    EXPECT_GE(result().winner_measurement().time_ms, 5);
    EXPECT_THAT(failures(result()), IsEmpty());
  }
};

TEST_F(OtherDrivers, ATimerThatRunsSlowIsNotBelieved) {
  expect_timed_by_the_host({.fault = Fault::kShortTime, .value = 42});
}

TEST_F(OtherDrivers, ATimerThatGivesEachLaunchItsBatchIsNotBelieved) {
  expect_timed_by_the_host({Fault::kBatchTime});
}

TEST_F(OtherDrivers, ATimerThatGivesAConstantIsNotBelieved) {
  expect_timed_by_the_host({.fault = Fault::kFixedTime, .value = 1000});
}

TEST_F(OtherDrivers, ADriverWithoutATimerTunes) {
  expect_timed_by_the_host({Fault::kNoTime});
}

TEST_F(OtherDrivers, AnUnderstatedWorkGroupLimitIsTriedAndASoundTimerIsKept) {
  describe_toy(2);
  driver_.add({Fault::kUnderstatedLimit, Moment::kLaunch, toy(1), 32});
  driver_.add({Fault::kGroupLimit, Moment::kLaunch, toy(2), 32});
  ASSERT_EQ(tune_toy().status, 0);
  EXPECT_EQ(failures(result()), (std::map<std::int64_t, std::string>{{2, "device_limit"}}));
  EXPECT_EQ(result().timer, "");
}

TEST_F(OtherDrivers, ASlowReferenceStaysUnderTheWatchdogAndSeesItsWholeLaunch) {
  describe_toy(1, "y[i] = x[i] + i / 64 + 1024;");
  replace_file(folder_ / "plain.cl", R"(
    __kernel void plain(const __global float* x, __global float* y) {
      const int i = get_group_id(0) * get_local_size(0) + get_local_id(0) + get_global_offset(0);
      y[i] = x[i] + get_group_id(0) + (get_num_groups(0) + get_global_size(0) / 64) / 2;
    })");
  std::string description = content_of(folder_ / "toy.json");
  description.insert(description.rfind("}]}"), R"(, "local": [64])");
  replace_file(folder_ / "toy.json", description);
  driver_.pose({.type = CL_DEVICE_TYPE_GPU});
  driver_.answer(CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint), {2});
  driver_.add({Fault::kWatchdog, Moment::kLaunch, "void plain", 20});
  const Outcome outcome = tune_toy({"-n", "65536"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, Not(HasSubstr("reset")));
  EXPECT_THAT(failures(result()), IsEmpty());
}

TEST_F(OtherDrivers, AFailingReferenceIsNotTriedAgainAtOnce) {
  describe_toy(4);
  driver_.pose({.type = CL_DEVICE_TYPE_GPU});
  driver_.add({Fault::kError, Moment::kLaunch, "void plain"});
  const Outcome outcome = tune_toy();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("the reference"), HasSubstr("CL_OUT_OF_RESOURCES")));
  const std::vector<DriverCall> tries = driver_.calls("launch");
  ASSERT_EQ(tries.size(), 3U);
  for (const std::size_t i : {1U, 2U}) EXPECT_GE(tries[i].start - tries[i - 1].end, 1'000'000'000);
}

TEST_F(OtherDrivers, ADeviceInExclusiveModeTunesWithOneWorker) {
  describe_toy(6);
  driver_.pose({.type = CL_DEVICE_TYPE_GPU});
  driver_.add({.fault = Fault::kFewContexts, .moment = Moment::kContext, .value = 1});
  driver_.add({Fault::kCrash, Moment::kLaunch, toy(3)});
  const Outcome outcome = tune_toy();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("refused a further worker"));
  EXPECT_EQ(result().measurements.size(), 6U);
  EXPECT_EQ(failures(result()), (std::map<std::int64_t, std::string>{{3, "crash"}}));
}

TEST_F(OtherDrivers, RefusedQueriesHideNoDevice) {
  describe_toy(1);
  for (const int query :
       {CL_DEVICE_MAX_CLOCK_FREQUENCY, CL_DEVICE_MAX_COMPUTE_UNITS, CL_DEVICE_MAX_WORK_GROUP_SIZE,
        CL_DEVICE_MAX_WORK_ITEM_SIZES, CL_DEVICE_LOCAL_MEM_SIZE, CL_DEVICE_GLOBAL_MEM_SIZE,
        CL_DEVICE_MAX_MEM_ALLOC_SIZE, CL_DEVICE_EXTENSIONS, CL_DEVICE_NAME}) {
    driver_.refuse(static_cast<cl_device_info>(query));
  }
  const Outcome outcome = tune_toy();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("device 0 does not tell its largest work-group"));
  EXPECT_EQ(result().device.name, "unnamed");
}

TEST_F(OtherDrivers, ADriverThatFailsToLoadIsNamedWithTheCause) {
  replace_file(folder_ / "libbroken.so", "This is no library.");
  replace_file(folder_ / "vendors/broken.icd", (folder_ / "libbroken.so").string() + "\n");
  environment_["OCL_ICD_VENDORS"] = (folder_ / "vendors/").string();
  const auto names_it =
      AllOf(HasSubstr("broken.icd names fails to load"), HasSubstr("libbroken.so: "));
  const Outcome alone = devices();
  EXPECT_EQ(alone.status, 1);
  EXPECT_THAT(alone.err, AllOf(names_it, Not(HasSubstr("install"))));

  replace_file(folder_ / "vendors/sound.icd", use_test_driver() + "\n");
  const Outcome beside = devices();
  EXPECT_EQ(beside.status, 0);
  EXPECT_THAT(beside.err, names_it);
  EXPECT_THAT(beside.out, HasSubstr("CPU"));
}

TEST_F(OtherDrivers, TimeSpentStoppedIsNobodysFault) {
  describe_toy(2);
  driver_.add({Fault::kFixedTime, Moment::kLaunch, toy(1), 200});
  driver_.add({Fault::kFixedTime, Moment::kLaunch, toy(2), 100});
  // The stop comes during this launch. Whatever time it reports afterwards must not count.
  driver_.add({Fault::kSlow, Moment::kLaunch, toy(2), 1500, 1});
  const Outcome outcome = in_shell(R"(
    "$@" &
    until grep -qs 'slow launch' "$FAULTY_FOLDER/log"; do sleep 0.01; kill -0 $! || exit; done
    stopped="$(pgrep -P $!) $!"
    kill -STOP $stopped; sleep 3.5; kill -CONT $stopped 2>/dev/null
    wait $!)",
                                   toy_command({"--run-timeout", "3s"}));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(failures(result()), IsEmpty());
  EXPECT_EQ(result().winner, Configuration{2});
}

TEST_F(OtherDrivers, ARunOutlivesTheReaderOfItsOutput) {
  describe_toy(2);
  const std::string script = R"("$@" 2>&1 | true; exit "${PIPESTATUS[0]}")";
  EXPECT_EQ(in_shell(script, toy_command()).status, 0);
  EXPECT_TRUE(result().complete);
  driver_.add({Fault::kError, Moment::kStart});
  EXPECT_EQ(in_shell(script, toy_command()).status, 1);
}

TEST_F(OtherDrivers, AMissingTemporaryFolderIsNamed) {
  describe_toy(1);
  environment_["TMPDIR"] = (folder_ / "gone").string();
  const Outcome outcome = tune_toy();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("TMPDIR names"), HasSubstr("gone")));
}

}  // namespace
}  // namespace hone::test
