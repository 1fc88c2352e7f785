#include <csignal>

#include "base/files.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "results/result.hpp"
#include "tests/support/support.hpp"

namespace hone::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

class Record : public testing::Test {
 protected:
  // Runs the application's steps after the words of `wrapper`, in the test's folder.
  Outcome start(std::vector<std::string> wrapper, const std::string& steps,
                const char* application = "record_linked") const {
    wrapper.insert(wrapper.begin(), {"env", "-C", folder_.path().string()});
    wrapper.insert(wrapper.end(),
                   {program(application), (source_folder() / "tests/record/application").string()});
    for (const std::string& step : split(steps, ' ')) wrapper.push_back(step);
    // The application frees nothing.
    return run(wrapper, {{"ASAN_OPTIONS", "detect_leaks=0"}});
  }

  Outcome capture(const std::string& kernels, const std::string& steps) const {
    return start({program("hone"), "record", "--kernel", kernels, "--out", "out", "--"}, steps);
  }

  // One worker, so that measurements are in the order in which they were sent.
  Outcome tune(const fs::path& family, const char* evaluations) const {
    return run({program("hone"), "tune", "--spec", (family / "family.json").string(), "--jobs", "1",
                "--evaluations", evaluations, "--out", (family / "results").string()});
  }

  static Result result_in(const fs::path& family) {
    for (const fs::path& file : fs::recursive_directory_iterator(family / "results")) {
      if (file.extension() == ".json") return read_result(file);
    }
    return {};
  }

  TempFolder folder_;
  fs::path out_ = folder_ / "out";
};

TEST_F(Record, ListsKernelsAndTransfersHoweverTheLoaderIsFound) {
  const std::string steps = "flags shade many accumulate";
  const std::string alone = start({}, steps).out;
  ASSERT_THAT(alone, HasSubstr("many 1536064"));
  for (const char* application : {"record_linked", "record_dlopen"}) {
    const Outcome outcome = start({program("hone"), "record", "--"}, steps, application);
    EXPECT_EQ(outcome.out, alone);
    EXPECT_THAT(
        outcome.err,
        AllOf(ContainsRegex("accumulate +7 .*% +512 +8 +5\n"), ContainsRegex("add +12000 "),
              ContainsRegex("Shade +1 .*% +24 x 10 +the driver's"),
              ContainsRegex("kernels +12008 "), ContainsRegex("to the host +3 .*% +12.3 kB"),
              ContainsRegex("compiling +1 "), HasSubstr("wall time"), Not(HasSubstr("leave out"))));
  }
  EXPECT_TRUE(fs::is_empty(folder_.path()));
}

TEST_F(Record, CapturedKernelsTuneWithNoEdit) {
  const std::string steps = "shade accumulate many";
  const Outcome outcome = capture("Shade,accumulate", steps);
  EXPECT_EQ(outcome.out, start({}, steps).out);
  ASSERT_THAT(outcome.err, AllOf(HasSubstr("Captured accumulate at 512,"), HasSubstr("real data")));

  const JsonValue family = JsonValue::parse(content_of(out_ / "accumulate/family.json"), "family");
  EXPECT_EQ(family["parameters"].line(), R"({"LOCAL_X":[8],"SHIFT":[1],"TILE":[8]})");
  EXPECT_EQ(family["build_options"].text(), "-D COMBINE=fmax");
  EXPECT_EQ(family["buffers"]["y"]["type"].text(), "float");
  EXPECT_EQ(family["scalars"]["step_"].line(), R"({"type":"float","value":0.25})");
  const Outcome accumulate = tune(out_ / "accumulate", "1");
  EXPECT_EQ(accumulate.status, 0) << accumulate.out << accumulate.err;

  const Outcome shade = tune(out_ / "Shade", "2");
  ASSERT_EQ(shade.status, 0) << shade.out << shade.err;
  const Result result = result_in(out_ / "Shade");
  ASSERT_EQ(result.measurements.size(), 2U);
  EXPECT_EQ(to_text(name_values(result.parameter_names, result.measurements[0].values)),
            "LOCAL_X=0 LOCAL_Y=0 SHIFT=1 TILE=8");
  EXPECT_TRUE(std::ranges::all_of(result.measurements, &Measurement::ok));

  // The huge number that y was left with must not loosen the check.
  std::string source = content_of(out_ / "accumulate/kernel.cl");
  replace_file(out_ / "accumulate/kernel.cl",
               source.replace(source.find("sum / 2"), 7, "sum / 2.01f"));
  const Outcome wrong = tune(out_ / "accumulate", "1");
  EXPECT_NE(wrong.status, 0);
  EXPECT_THAT(wrong.out + wrong.err, HasSubstr("values are wrong"));
}

TEST_F(Record, KeepsACaptureFromAReloadedBinaryEvenIfTheProgramDies) {
  EXPECT_EQ(capture("add", "reloaded die").status, 128 + SIGKILL);
  const JsonValue family = JsonValue::parse(content_of(out_ / "family.json"), "family");
  EXPECT_EQ(family["launches"].items()[0]["arguments"].line(), R"(["from","from","more"])");
  EXPECT_EQ(std::distance(fs::directory_iterator(out_), {}), 4);
}

TEST_F(Record, AnOutputThatHeldTheAnswerAlreadyStartsAsZeros) {
  EXPECT_THAT(capture("add", "again").err, HasSubstr("to held the answer"));
  EXPECT_NE(content_of(out_ / "to.npy"), content_of(out_ / "to.expected.npy"));
  const Outcome tuned = tune(out_, "1");
  EXPECT_EQ(tuned.status, 0) << tuned.out << tuned.err;
}

TEST_F(Record, RefusesByNameAndLetsTheProgramFinish) {
  for (const auto& [step, reason] : {std::pair("svm", "shared virtual memory"),
                                     {"overlap", "where from and to overlap"},
                                     {"gated", "user event"},
                                     {"callback", "from the callback"},
                                     {"idle", "changed no buffer"},
                                     {"huge", "the limit is 1024 MiB"},
                                     {"foreign", "a binary and no source"},
                                     {"flags", "no kernel of that name"}}) {
    const Outcome outcome = capture("add", step);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, HasSubstr(step));
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("cannot capture add"), HasSubstr(reason)));
    EXPECT_FALSE(fs::exists(out_));
  }
}

TEST_F(Record, NeverOverwritesAFolder) {
  replace_file(out_ / "family.json", "mine");
  const Outcome outcome = capture("add", "once");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(outcome.out, "");
  EXPECT_EQ(content_of(out_ / "family.json"), "mine");
  EXPECT_THAT(capture("../add", "once").err, HasSubstr("not a kernel's name"));
}

}  // namespace
}  // namespace hone::test
