#include <fstream>

#include "tests/scheduling/fake_run.hpp"

namespace hone::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class Rerun : public FakeRun {
 protected:
  TaskReport tune_toy(int values = 6) { return tune(std::vector{family("toy", values)}).at(0); }
};

TEST_F(Rerun, ALongerLimitRetriesWhatTimedOut) {
  fate_ = [](const Job&, const Configuration& values) {
    return Fate{bowl(values).time_ms, values == Configuration{3, 5} ? 8.0 : 0.1};
  };
  options_.compile_timeout_s = 5;
  EXPECT_EQ(tune_toy().failures.at("compile_timeout"), 1U);
  tune_toy();
  EXPECT_TRUE(workers_->jobs.empty());
  options_.compile_timeout_s = 20;
  EXPECT_EQ(tune_toy().result.value().winner, (Configuration{3, 5}));
}

TEST_F(Rerun, ASlowLibraryIsNotAWrongOne) {
  provider_.routines = {"ONE"};
  fate_ = [](const Job& job, const Configuration& values) {
    const bool is_slow =
        std::holds_alternative<VerifyRequest>(job.request) && values == Configuration{3, 5};
    return Fate{bowl(values).time_ms, is_slow ? 100.0 : 1.0};
  };
  EXPECT_EQ(tune_toy().failures, (std::map<std::string, std::size_t>{{"compile_timeout", 1}}));
  options_.compile_timeout_s = 120;
  EXPECT_EQ(tune_toy().result.value().winner, (Configuration{3, 5}));
}

TEST_F(Rerun, ALibraryThatNeverCompilesInTimeEndsTheFamilySoon) {
  provider_.routines = {"ONE"};
  fate_ = [](const Job& job, const Configuration& values) {
    return Fate{bowl(values).time_ms,
                std::holds_alternative<VerifyRequest>(job.request) ? 100.0 : 1.0};
  };
  EXPECT_THAT(tune_toy().reason, HasSubstr("--compile-timeout"));
  EXPECT_EQ(job_count<VerifyRequest>(), 3U);
}

TEST_F(Rerun, AnotherLibraryVerifiesTheWinnerAnew) {
  const auto verifications_in = [&](const std::string& library) {
    provider_ = FakeProvider("mine", KnownRows::of_tree(folder_ / "database"), {library, ""});
    provider_.routines = {"ONE"};
    EXPECT_EQ(read_result(tune_toy().file).library, library);
    return job_count<VerifyRequest>();
  };
  EXPECT_EQ(verifications_in("first"), 1U);
  EXPECT_EQ(verifications_in("first"), 0U);
  EXPECT_EQ(verifications_in("second"), 1U);
}

TEST_F(Rerun, TwoDriversThatShareAFolderEachKeepTheirJournal) {
  for (const char* driver : {"1", "2", "1", "2"}) {
    device_.details.driver_version = driver;
    tune_toy();
  }
  EXPECT_TRUE(workers_->jobs.empty());
}

TEST_F(Rerun, AJournalLineOutsideTheSpaceCannotWin) {
  fate_ = [](const Job&, const Configuration& values) {
    return values[0] == 99 ? Fate{.time_ms = 0.001} : bowl(values);
  };
  std::ofstream(tune_toy().file.replace_extension(".journal"), std::ios::app)
      << R"({"measured": {"values": [99, 5], "status": "ok", "time_ms": 0.001, "spread": 0, "samples": 9}})"
      << '\n';
  EXPECT_EQ(tune_toy().result.value().winner, (Configuration{3, 5}));
}

TEST_F(Rerun, AResultOfANewerFormatIsLeftAlone) {
  const std::filesystem::path file = tune_toy(2).file;
  const std::string newer = R"({"format": "hone-result", "version": 99})";
  replace_file(file, newer);
  EXPECT_THAT(tune_toy(2).reason, HasSubstr("upgrade Hone"));
  EXPECT_EQ(content_of(file), newer);
}

TEST_F(Rerun, AToyRunGoesBesideARealOne) {
  const TaskReport real = tune_toy(12);
  EXPECT_EQ(real.result.value().search_finished, true);
  options_.fresh = true;
  options_.evaluations = 2;
  const TaskReport toy = tune_toy(12);
  EXPECT_EQ(toy.result.value().search_finished, false);
  EXPECT_EQ(toy.file.filename(), "toy_32.slight.json");
  EXPECT_EQ(read_result(real.file).winner, real.result->winner);
}

TEST_F(Rerun, ASizeTooSlowEvenToCheckIsNamed) {
  EXPECT_THAT(tune_toy(2).result.value().notes, Not(Contains(HasSubstr("not checked"))));
  options_.fresh = true;
  fate_ = [](const Job&, const Configuration&) { return Fate{.time_ms = 400}; };
  EXPECT_THAT(tune_toy(2).result.value().notes,
              Contains("the winner was not checked at n=2048, where one run would take too long"));
}

}  // namespace
}  // namespace hone::test
