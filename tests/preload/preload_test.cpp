#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/files.hpp"
#include "base/json.hpp"
#include "base/os/process.hpp"
#include "base/text.hpp"
#include "clblast/naming.hpp"
#include "family/family_reader.hpp"
#include "family/kernel_source.hpp"
#include "results/result.hpp"
#include "tests/support/support.hpp"

namespace hone::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;
using Words = std::vector<std::string>;

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Words application(const std::string& calls) {
  return joined({program("preload_application")}, split(calls, ' '));
}

class Preload : public testing::Test {
 protected:
  Outcome start(const Words& command) const {
    // The application frees nothing.
    return run(command, {{"ASAN_OPTIONS", "detect_leaks=0"},
                         {"TMPDIR", folder_.path().string()},
                         {"CLBLAST_BUILD_OPTIONS", "-cl-opt-disable "},
                         {"HONE_CACHE_DIR", ""}});
  }

  Outcome record(const Words& command, const Words& flags = {}) const {
    const Words hone = {program("hone"), "record", "--out", calls_.string()};
    return start(joined(joined(hone, flags), joined({"--"}, command)));
  }

  Outcome serve(const Words& flags, const Words& command) const {
    const Words hone = {program("hone"), "run", "--results", results_.string()};
    return start(joined(joined(hone, flags), joined({"--"}, command)));
  }

  // With the family's default row as its winner, on the first device.
  Result result_of(const std::string& name, const std::string& kernel_set) const {
    static const JsonValue device =
        JsonValue::parse(start({program("hone"), "devices", "--json"}).out, "devices")
            .items()
            .at(0);
    const Family& family = *find_builtin_family(name);
    Result result;
    result.family = name;
    result.kernel_set = kernel_set;
    result.complete = true;
    result.finished = "2026-01-31T12:00:00Z";
    result.device = {device["vendor"].text(), device["type"].text(), device["architecture"].text(),
                     device["name"].text()};
    result.details.driver_version = device["driver"].text();
    result.library = library_fingerprint(CLBLAST_LIBRARY);
    if (kernel_set == kClblastSet) result.verified = {"AXPY"};
    result.source_hash = read_kernel_source(family, kBuiltinSet).hash;
    result.sizes = family.sizes;
    result.parameter_names = family.parameter_names();
    result.winner = family.fallback();
    Measurement& measured = result.measurements.emplace_back();
    measured.values = result.winner;
    measured.time_ms = 1;
    measured.samples = 1;
    return result;
  }

  // Serving gains at the application's plain and batched products, but too little at "other-size".
  Result gemm_result() const {
    Result result = result_of("gemm", kBuiltinSet);
    const auto add = [&](std::int64_t m, std::int64_t batch, double library_ms) {
      const NamedValues sizes =
          find_builtin_family("gemm")->sizes_with({{"m", m}, {"n", 3}, {"k", 4}, {"batch", batch}});
      result.problems.push_back({sizes, 1, result.winner, 1, 1, library_ms});
    };
    add(5, 1, 2);
    add(5, 3, 2);
    add(4, 1, 1.02);
    result.sizes = result.problems[0].sizes;
    return result;
  }

  void store(const Result& result) const {
    replace_file(results_ / result_path(result), to_text(result));
  }

  TempFolder folder_;
  fs::path calls_ = folder_ / "calls.csv";
  fs::path results_ = folder_ / "results";
};

TEST_F(Preload, RecordsProductsInColumnMajorFormEvenIfTheProgramDies) {
  const Outcome outcome =
      record(application("plain dlsym threads row-major strided axpy empty die"));
  EXPECT_EQ(outcome.status, 128 + SIGKILL);
  EXPECT_EQ(content_of(calls_),
            "m,n,k,batch,transpose_a,transpose_b,lda,ldb,ldc,row_major,precision,calls\n"
            "5,3,4,1,0,0,5,4,5,0,32,6\n5,3,4,3,0,0,5,4,5,0,32,1\n3,5,4,1,0,1,3,7,3,1,32,1\n");
  EXPECT_THAT(outcome.err, AllOf(ContainsRegex("gemm +8"), ContainsRegex("axpy +1"),
                                 HasSubstr("hone tune gemm --problems " + calls_.string())));
}

TEST_F(Preload, SeesChildProcessesAndPlugins) {
  const Outcome outcome =
      record({"sh", "-c", R"("$0" "$1" plain & "$2" plain; wait $!)", program("preload_host"),
              program("libpreload_plugin.so"), program("preload_application")});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(content_of(calls_),
            "m,n,k,batch,transpose_a,transpose_b,row_major,precision,calls\n5,3,4,1,0,0,0,32,3\n");
}

TEST_F(Preload, PassesOnArgumentsStreamsAndTheStatus) {
  const Words command = {"sh", "-c",    R"(printf '<%s>' "$@"; exit 7)", "sh", "[a,b]", "",
                         "--", "--help"};
  replace_file(calls_, "an earlier record");
  make_folders(results_);
  for (const Outcome& outcome : {record(command), serve({}, command)}) {
    EXPECT_EQ(outcome.status, 7);
    EXPECT_EQ(outcome.out, "<[a,b]><><--><--help>");
    EXPECT_THAT(outcome.err, HasSubstr("no call of CLBlast was seen"));
  }
  EXPECT_EQ(content_of(calls_), "an earlier record");
  EXPECT_EQ(record({"no-such-program"}).status, 127);
  EXPECT_EQ(record({}).status, 2);
}

TEST_F(Preload, PassesOnSignals) {
  const Outcome outcome = record(
      {"sh", "-c",
       R"(trap 'exit 5' TERM; (kill -TERM $PPID); for i in $(seq 600); do sleep 0.1; done)"});
  EXPECT_EQ(outcome.status, 5);
}

TEST_F(Preload, ASignalToTheProcessGroupArrivesOnce) {
  const Outcome outcome = start({"setsid", "--wait", program("hone"), "record", "--out",
                                 calls_.string(), "--", program("preload_host"), "signals"});
  EXPECT_EQ(outcome.out, "1") << outcome.err;
}

TEST_F(Preload, RecordingAddsToAListAsItsOwnerKeepsIt) {
  const fs::path kept = folder_ / "kept.csv";
  replace_file(kept,
               "Layer;M;N;K;transB;precision;calls\n\"in; first\";5;3;4;N;32;2\nout;9;9;9;T;;\n");
  fs::create_symlink("kept.csv", calls_);
  replace_file(folder_ / "calls.csv.new", "a draft");
  EXPECT_THAT(record(application("plain strided")).err, HasSubstr("Added 2 shapes"));
  EXPECT_EQ(content_of(kept),
            "Layer;M;N;K;transB;precision;calls;batch;transpose_a;row_major\n\"in; "
            "first\";5;3;4;N;32;3;;;\n"
            "out;9;9;9;T;;;;;\n;5;3;4;0;32;1;3;0;0\n");

  const std::string alone =
      "m,n,k,batch,transpose_a,transpose_b,row_major,precision,calls\n5,3,4,1,0,0,0,32,1\n";
  replace_file(calls_, "m,n\n1,oops\n");
  EXPECT_THAT(record(application("plain")).err, HasSubstr("calls.csv:2: n is 'oops'"));
  EXPECT_EQ(content_of(kept), "m,n\n1,oops\n");
  EXPECT_EQ(content_of(folder_ / "calls-2.csv"), alone);

  fs::create_hard_link(kept, folder_ / "other name");
  record(application("plain"), {"--fresh"});
  EXPECT_EQ(content_of(folder_ / "other name"), alone);
  EXPECT_TRUE(fs::is_symlink(calls_));
  EXPECT_EQ(content_of(folder_ / "calls.csv.new"), "a draft");
}

TEST_F(Preload, EachCallerReachesItsOwnCopyOfTheLibrary) {
  const std::string first = program("libpreload_user1.so");
  const std::string second = program("libpreload_user2.so");
  const Outcome outcome = record({program("preload_host"), "each", second, first, second, first});
  EXPECT_EQ(outcome.out, "2 1 2 1 ");
  EXPECT_THAT(outcome.err, ContainsRegex("swap +4"));
}

TEST_F(Preload, SeesBindingsWhoseLibraryCallsNothingThroughTheLoader) {
  const std::string first = program("libpreload_copy1.so");
  const Outcome outcome =
      record({program("preload_host"), "bind", first, program("libpreload_copy2.so"), first});
  EXPECT_EQ(outcome.out, "1 2 1 ");
  EXPECT_THAT(outcome.err, ContainsRegex("swap +2"));
}

TEST_F(Preload, SeesAProgramThatBecomesAnotherUser) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can become another user";
  const Outcome outcome =
      record({program("preload_host"), "nobody", program("libpreload_copy1.so")});
  EXPECT_EQ(outcome.out, "1 1 ");
  EXPECT_THAT(outcome.err, ContainsRegex("swap +2"));
}

TEST_F(Preload, RunsAProgramWithTheAddressSanitizer) {
  if (!fs::exists(program("preload_sanitized"))) GTEST_SKIP() << "the compiler has no sanitizer";
  const Outcome outcome =
      record({program("preload_sanitized"), "bind", program("libpreload_copy1.so")});
  EXPECT_EQ(outcome.out, "1 ");
  EXPECT_THAT(outcome.err, ContainsRegex("swap +1"));
}

TEST_F(Preload, ServesEachKindOfProductInEveryPrecision) {
  const Outcome outcome = serve({"--serve-all", "--report"}, {program("preload_precisions")});
  EXPECT_EQ(outcome.out, "H0 S0 D0 C0 Z0 ");
  EXPECT_THAT(outcome.err, StartsWith("hone: served 20 of 20 calls, with 100% of the products"));
  for (const char* row : {"TN +16 ", "TN +32 ", "TN +64 ", "CN +3232 ", "CN +6464 "}) {
    EXPECT_THAT(outcome.err, ContainsRegex(row));
  }
}

TEST_F(Preload, AProductInPlaceGoesToTheLibrary) {
  const Words calls = application("in-place same-buffer");
  const Outcome outcome = serve({"--serve-all", "--report"}, calls);
  EXPECT_EQ(outcome.out, start(calls).out);
  EXPECT_THAT(outcome.err, StartsWith("hone: served 1 of 2 calls"));
}

TEST_F(Preload, SaysWhyItServedLittle) {
  store(gemm_result());
  EXPECT_THAT(serve({}, application("plain row-major row-major")).err,
              AllOf(StartsWith("hone: served 33% of the products' work"), HasSubstr("not tuned"),
                    HasSubstr("hone record -- " + program("preload_application") + " plain")));
  EXPECT_THAT(serve({}, application("other-size")).err, HasSubstr("not clearly faster"));
}

TEST_F(Preload, ServesOnlyWhatWasMeasuredFasterAndChangesNoOutcome) {
  store(gemm_result());
  const Words calls = application(
      "plain threads strided listed uneven row-major other-size empty short-lda no-buffer "
      "past-end");
  const Outcome alone = start(calls);
  EXPECT_THAT(alone.out, StartsWith("plain: status 0, event 1"));
  const Outcome measured = serve({"--report"}, calls);
  EXPECT_EQ(measured.out, alone.out);
  EXPECT_THAT(measured.err, StartsWith("hone: served 7 of 14 calls"));
  const Outcome all = serve({"--report", "--serve-all"}, calls);
  EXPECT_EQ(all.out, alone.out);
  EXPECT_THAT(all.err, AllOf(StartsWith("hone: served 10 of 14 calls"),
                             HasSubstr("\nCLBlast returned an error for 4 products.")));

  const Words plugin = {program("preload_host"), program("libpreload_plugin.so"), "plain"};
  EXPECT_THAT(serve({"--report"}, plugin).err, StartsWith("hone: served 2 of 2 calls"));
  EXPECT_EQ(serve({}, application("plain")).err, "");
}

TEST_F(Preload, TuningARecordTimesBothWaysAndRunFollowsThat) {
  ASSERT_EQ(record(application("plain strided")).status, 0);
  const Words tune = {program("hone"), "tune", "gemm",  "--problems",     calls_.string(),
                      "--evaluations", "1",    "--out", results_.string()};
  const Outcome tuned = start(tune);
  ASSERT_EQ(tuned.status, 0) << tuned.err;
  Result result = read_result(results_ / result_path(gemm_result()));
  EXPECT_EQ(result.library_setting, (NamedValues{{"row_major", 0}}));
  ASSERT_EQ(result.problems.size(), 2U);
  int faster = 0;
  double saved_ms = 0;
  for (const TunedProblem& problem : result.problems) {
    EXPECT_GT(problem.call_ms, 0);
    EXPECT_GT(problem.library_ms, 0);
    if (problem.library_ms < 1.1 * problem.call_ms) continue;
    ++faster;
    saved_ms += problem.calls * (problem.library_ms - problem.call_ms);
  }
  EXPECT_EQ(tuned.out.find("hone run will save " + format_time(saved_ms)) != std::string::npos,
            faster > 0)
      << tuned.out;
  EXPECT_THAT(serve({"--report"}, application("plain strided")).err,
              StartsWith("hone: served " + std::to_string(faster) + " of 2 calls"));

  // A size that was not recorded follows the times around it, whatever they really were.
  ASSERT_EQ(result.surroundings.size(), 2U);
  const Words other = application("other-size");
  for (const int gain : {1, 2}) {
    for (Surroundings& around : result.surroundings) {
      for (auto& point : around.points) point.library_ms = gain * point.odd_call_ms.at(0);
    }
    store(result);
    const Outcome outcome = serve({"--report"}, other);
    EXPECT_THAT(outcome.err, StartsWith("hone: served " + std::to_string(gain - 1) + " of 1"));
    EXPECT_EQ(outcome.out, start(other).out);
  }

  // The library is timed anew with its own winners, as one that cannot be launched shows.
  Result winner = result_of("xgemm_direct", kClblastSet);
  winner.winner = winner.measurements[0].values = {2, 128, 128, 128, 128, 1, 1, 1, 1, 128};
  store(winner);
  EXPECT_THAT(start(tune).out,
              AllOf(HasSubstr("2 of 2 problems were not timed"), HasSubstr("work-group")));
}

TEST_F(Preload, AFailureAtOneNearbySizeKeepsTheTimesOfTheOthers) {
  // From 64 x 64 x 64 on, the library pads with a kernel that cannot be launched.
  Result threshold = result_of("gemm_routine", kClblastSet);
  threshold.winner = threshold.measurements[0].values = {64};
  store(threshold);
  Result pad = result_of("pad", kClblastSet);
  pad.winner = pad.measurements[0].values = {128, 128, 1, 1};
  store(pad);
  replace_file(calls_, "m,n,k\n32,32,32\n");
  const Outcome tuned = start({program("hone"), "tune", "gemm", "--precision", "32", "--problems",
                               calls_.string(), "--evaluations", "1", "--out", results_.string()});
  ASSERT_EQ(tuned.status, 0) << tuned.err;
  EXPECT_THAT(tuned.out, HasSubstr("a call failed or hung at"));
  const Result result = read_result(results_ / result_path(gemm_result()));
  ASSERT_EQ(result.surroundings.size(), 1U);
  EXPECT_GT(result.surroundings[0].points.size(), 1U);
  for (const auto& point : result.surroundings[0].points) {
    EXPECT_THAT(tuned.out, Not(HasSubstr("hung at " + to_text(point.sizes))));
    EXPECT_GT(point.library_ms, 0);
  }
}

TEST_F(Preload, ABadResultCostsOneWarning) {
  const Words twice = {"sh", "-c", R"("$0" plain && "$0" plain)", program("preload_application")};
  const std::string right = start(twice).out;
  const auto expect_warning = [&](const std::string& part) {
    const Outcome outcome = serve({}, twice);
    EXPECT_EQ(outcome.out, right);
    EXPECT_THAT(outcome.err, HasSubstr(part));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
  };
  expect_warning("there is no folder");

  Result result = gemm_result();
  const fs::path file = results_ / result_path(result);
  replace_file(file, to_text(result).substr(0, 100));
  expect_warning("gemm_32.json");
  result.source_hash = "0123456789abcdef";
  store(result);
  expect_warning("another version of Hone");
  result = gemm_result();
  result.complete = false;
  replace_file(file, to_text(result));
  expect_warning("stopped early");
  result = gemm_result();
  result.device.name = "Another device";
  replace_file(file, to_text(result));
  expect_warning("has no result");
}

TEST_F(Preload, AppliesThisDevicesWinnersBeneathTheApplicationsOwn) {
  Result result = result_of("xaxpy", kClblastSet);
  result.winner = result.measurements[0].values = {1, 2048, 1};
  store(result);
  EXPECT_EQ(serve({}, application("print-row")).out, "WGS=2048\n");
  EXPECT_EQ(serve({}, application("set-row print-row")).out, "WGS=3\n");

  fs::remove_all(results_);
  result.device.name = "Another device";
  store(result);
  EXPECT_EQ(serve({}, application("print-row")).out, start(application("print-row")).out);
}

TEST_F(Preload, WorksWithoutTheWrapper) {
  Result result = result_of("xaxpy", kClblastSet);
  result.winner = result.measurements[0].values = {1, 2048, 1};
  store(result);
  const std::string variables = serve({"--print-environment"}, {}).out;
  EXPECT_EQ(start({"sh", "-c", "set -a\n" + variables + "\"$0\" print-row",
                   program("preload_application")})
                .out,
            "WGS=2048\n");
}

TEST_F(Preload, TheLibraryExportsOnlyWhatItStandsBeforeAndNeedsOnlyLibc) {
  const auto exports_of = [](const std::string& library) {
    Words names =
        split(run({"nm", "--dynamic", "--defined-only", "--just-symbols", library}).out, '\n');
    std::ranges::sort(names);
    return names;
  };
  Words own = exports_of(program("libhone-preload.so"));
  std::erase_if(own,
                [](const std::string& name) { return name == "dlsym" || name.starts_with("cl"); });
  EXPECT_GT(own.size(), 400U);
  EXPECT_TRUE(std::ranges::includes(exports_of(CLBLAST_LIBRARY), own));
  EXPECT_THAT(run({"ldd", program("libhone-preload.so")}).out,
              AllOf(HasSubstr("libc.so"), Not(HasSubstr("++")), Not(HasSubstr("OpenCL"))));
}

}  // namespace
}  // namespace hone::test
