#include "generator/report/report.hpp"

#include "base/text.hpp"
#include "family/family.hpp"
#include "tests/submission/samples.hpp"

namespace hone::test {
namespace {

using testing::HasSubstr;
using testing::Not;

void write_hostile_report(const TempFolder& folder) {
  save(sample_result("gemm_routine", kBuiltinSet), folder / "results");
  Result result = sample_result("pad", kBuiltinSet);
  save(result, folder / "results");
  result.device.name = result.details.driver_version = kHostileName;
  result.notes = {"<img src=note.png>"};
  result.measurements.push_back(
      {{1, 1, 1, 1}, Status::kCompileError, 0, 0, 0, {}, "</code><img src=log.png>", 0, 0});
  save(result, folder / "results");
  const Outcome outcome = hone_db(folder.path(), {"report", "results", "--out", "report.html"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
}

TEST(Report, HasEveryPartAndNoForeignMarkup) {
  const TempFolder folder;
  write_hostile_report(folder);
  const std::string page = content_of(folder / "report.html");
  for (const char* part :
       {"Devices side by side", "Speed-up per family", "1.25×", "against time spent", "Spread of",
        "Which parameters matter", "<b>compile error</b> in pad"}) {
    EXPECT_THAT(page, HasSubstr(part));
  }
  for (const char* part : {"<script", "<img", "nan", "inf\"", "http:", "https:"})
    EXPECT_THAT(page, Not(HasSubstr(part)));
}

TEST(Report, DrawsASingleCandidate) {
  Result result = sample_result("pad", kBuiltinSet);
  result.measurements = {{result.winner, Status::kOk, 1, 0, 1, {}, "", 0, 0}};
  result.races.clear();
  result.baseline.reset();
  const std::string page = report_page({run_from(result, "")});
  EXPECT_THAT(page, HasSubstr("1.00×*"));
  EXPECT_THAT(page, Not(HasSubstr("nan")));
}

TEST(Report, ShowsRowsByProblemAndTextValuesAsText) {
  Result result = sample_with_problems("pad", kBuiltinSet);
  result.problems[1].winner[0] = text_value("<b>");
  const std::string page = report_page({run_from(result, "")});
  EXPECT_THAT(page, HasSubstr("<td>m=256 n=1024<td>40<td>2<td>2.00 us<td>1.50x<td>2.50x"));
  EXPECT_THAT(page, HasSubstr("PAD_DIMX=&#60;b&#62;"));
}

TEST(Report, FindsTheParameterThatMatters) {
  Result result = sample_result("pad", kBuiltinSet);
  for (Measurement& one : result.measurements) one.time_ms *= static_cast<double>(one.values[2]);
  const auto effects = parameter_effects(result);
  EXPECT_EQ(effects.at(0).first, result.parameter_names[2]);
  EXPECT_GT(effects.at(0).second, 0.9);
  EXPECT_LT(effects.at(1).second, 0.3);
}

TEST(Report, ReadsClblastsFiles) {
  const auto data = test_data();
  if (!data) GTEST_SKIP() << "no recorded results";
  const Outcome outcome =
      hone_db(*data / "clblast-results", {"report", "h100", "adreno-730", "--out", "-"});
  EXPECT_THAT(outcome.out,
              testing::AllOf(HasSubstr("Adreno"), HasSubstr("xdot (WGS2)"), HasSubstr("GFLOPS")));
}

TEST(Report, ChromiumShowsNamesAsTextAndLoadsNothing) {
  if (run({"chromium", "--version"}).status != 0) GTEST_SKIP() << "chromium is not on PATH";
  const TempFolder folder;
  write_hostile_report(folder);
  const auto open = [&](const std::string& page) {
    std::vector<std::string> command = {"chromium",
                                        "--headless",
                                        "--disable-gpu",
                                        "--disable-quic",
                                        "--no-first-run",
                                        "--disable-background-networking",
                                        "--disable-component-update",
                                        "--disable-sync",
                                        "--enable-logging=stderr",
                                        "--user-data-dir=" + (folder / "profile").string(),
                                        "--dump-dom",
                                        "file://" + (folder / page).string()};
    if (trim(run({"id", "-u"}).out) == "0") command.emplace_back("--no-sandbox");
    return run(command);
  };
  const Outcome shown = open("report.html");
  EXPECT_THAT(
      shown.out,
      HasSubstr(R"(">&lt;script&gt;alert(1)&lt;/script&gt; "A" &amp; B, hone kernels</h2>)"));
  EXPECT_THAT(shown.err, Not(HasSubstr("CONSOLE")));

  // The page's policy turns any request into a console error, so there was none above.
  replace_file(folder / "asks.html", content_of(folder / "report.html") + "<img src=other.png>");
  EXPECT_THAT(open("asks.html").err, testing::AllOf(HasSubstr("CONSOLE"), HasSubstr("other.png")));
}

}  // namespace
}  // namespace hone::test
