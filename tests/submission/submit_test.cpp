#include <random>

#include "base/text.hpp"
#include "clblast/naming.hpp"
#include "family/family_reader.hpp"
#include "generator/review/git.hpp"
#include "generator/review/markdown.hpp"
#include "generator/review/privacy.hpp"
#include "results/check.hpp"
#include "results/problem_rows.hpp"
#include "tables/header.hpp"
#include "tests/submission/repository.hpp"

namespace hone::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

TEST_F(Submit, CommitsOnlyItsFilesOnABranchThatPassesTheCheck) {
  save(result_, clone_ / "results");
  ASSERT_EQ(hone_db(clone_, {"generate"}).status, 0);
  replace_file(clone_ / "README", "staged\n");
  git(clone_, {"add", "README"});
  replace_file(clone_ / "README", "not staged\n");
  replace_file(clone_ / "notes", "untracked\n");

  const Outcome outcome = hone_db(clone_, {"submit"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(committed_files(), std::string(kNewResult) + "\n" + kPadHeader + "\n");
  EXPECT_EQ(git(clone_, {"status", "--porcelain"}), "MM README\n?? notes\n");
  EXPECT_EQ(git(clone_, {"show", ":README"}), "staged\n");
  EXPECT_EQ(split(trim(git(clone_, {"worktree", "list"})), '\n').size(), 1U);
  for (const char* part :
       {"555.1", "| 32 | 1 of 17 | no result: copy,", "1.25x as fast as the global row",
        "## Defaults", "matched the reference", "git push -u origin results-test-card-1\n",
        "gh pr create --title 'Add tuning results for Test Card 1'"}) {
    EXPECT_THAT(outcome.out, HasSubstr(part));
  }
  EXPECT_EQ(git(folder_ / "origin.git", {"branch", "--list", "results-*"}), "");
  EXPECT_THAT(hone_db(clone_, {"submit", "--push"}).out, HasSubstr("Nothing to submit"));
  EXPECT_EQ(check_of("results-test-card-1").status, 0);
}

TEST_F(Submit, AddsTheHeadersToResultsThatWereCommittedByHand) {
  save(result_, clone_ / "results");
  git(clone_, {"add", "."});
  git(clone_, {"commit", "-qm", "Add my results"});
  const Outcome outcome = hone_db(clone_, {"submit", "--push"});
  EXPECT_THAT(outcome.err, HasSubstr("1 unpushed commit"));
  EXPECT_EQ(committed_files(), std::string(kPadHeader) + "\n");
  EXPECT_EQ(check_of("results-test-card-1").status, 0);
}

TEST_F(Submit, LeavesResultsThatWereNotNamedOutOfTheHeaders) {
  save(result_, folder_ / "elsewhere");
  Result other = sample_result("pad", kBuiltinSet, 3);
  other.device.name = "Secret Card";
  save(other, clone_ / "results");
  ASSERT_EQ(hone_db(clone_, {"generate"}).status, 0);

  const Outcome outcome = hone_db(clone_, {"submit", "../elsewhere", "--branch", "mine", "--push"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(git(clone_, {"show"}), Not(HasSubstr("Secret")));
  EXPECT_THAT(content_of(clone_ / kPadHeader), HasSubstr("Secret"));
  EXPECT_THAT(outcome.err, HasSubstr("kept but not committed"));
  EXPECT_EQ(check_of("mine").status, 0);
}

TEST_F(Submit, RemovesPathsAndNamesAndKeepsForeignTextAsText) {
  result_.device.name = std::string(kHostileName) + " | '$(x)'";
  result_.build_options = "-cl-std=CL1.1 -I/home/someuser/include";
  result_.source_hash = "0";
  result_.measurements.push_back({{1, 1, 1, 1},
                                  Status::kCompileError,
                                  0,
                                  0,
                                  0,
                                  {},
                                  "/tmp/someuser/a.cl:3: failed on somehost",
                                  0,
                                  0});
  save(result_, clone_ / "results");
  const Outcome outcome = hone_db(clone_, {"submit", "--push", "--branch", "b"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::string everything = git(clone_, {"show"}) + outcome.out;
  EXPECT_THAT(everything, Not(testing::AnyOf(HasSubstr("someuser"), HasSubstr("somehost"))));
  EXPECT_THAT(outcome.out, HasSubstr(R"(## \<script\>alert(1)\</script\> "A" \& B \| )"));
  EXPECT_THAT(outcome.out, HasSubstr("other kernel sources"));
  EXPECT_EQ(git(clone_, {"status", "--porcelain"}), "");
  const Outcome check = check_of("b");
  EXPECT_EQ(check.status, 0) << check.err;
  EXPECT_THAT(check.err, HasSubstr("other kernel sources"));
}

TEST_F(Submit, ChangesNothingWhenItFails) {
  const fs::path file = save(result_, clone_ / "results");
  const std::string before = git(clone_, {"status", "--porcelain", "--branch"});
  const auto fails_with = [&](const std::vector<std::string>& arguments, const std::string& cause) {
    const Outcome outcome = hone_db(clone_, arguments);
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(git(clone_, {"status", "--porcelain", "--branch"}), before);
    EXPECT_EQ(split(trim(git(clone_, {"branch"})), '\n').size(), 1U);
  };
  fails_with({"submit", "--branch", "main"}, "exists already");
  fails_with({"submit", "--branch", "a b"}, "does not allow");
  replace_file(clone_ / ".git/hooks/pre-commit", "#!/bin/sh\necho not today\nexit 1\n");
  fs::permissions(clone_ / ".git/hooks/pre-commit", fs::perms::owner_all);
  fails_with({"submit"}, "not today");
  replace_file(file, to_text(result_).substr(0, 300));
  fails_with({"submit"}, "pad_32.json");
}

TEST_F(Submit, RefusesWhileGitIsBusy) {
  git(clone_, {"switch", "-qc", "other"});
  replace_file(clone_ / "README", "other\n");
  git(clone_, {"commit", "-qam", "Other"});
  git(clone_, {"switch", "-q", "main"});
  replace_file(clone_ / "README", "main\n");
  git(clone_, {"commit", "-qam", "Main"});
  save(result_, clone_ / "results");
  const auto state = [&] {
    return content_of(clone_ / ".git/HEAD") + content_of(clone_ / ".git/index") +
           git(clone_, {"show-ref"}) + content_of(clone_ / kPadHeader);
  };
  const auto is_refused_with = [&](const std::string& cause) {
    const std::string before = state();
    const Outcome outcome = hone_db(clone_, {"submit"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_TRUE(state() == before) << cause;
  };
  for (const char* operation : {"merge", "rebase", "cherry-pick"}) {
    ASSERT_NE(run_in(clone_, {"git", operation, "other"}).status, 0);
    is_refused_with(std::string("a ") + operation + " is in progress");
    git(clone_, {operation, "--abort"});
  }
  replace_file(clone_ / ".git/index.lock", "");
  is_refused_with("index.lock");
  fs::remove(clone_ / ".git/index.lock");

  // The lock appears while the commit is being made.
  replace_file(clone_ / ".git/hooks/pre-commit",
               "#!/bin/sh\ntouch " + shell_word((clone_ / ".git/index.lock").string()) + "\n");
  fs::permissions(clone_ / ".git/hooks/pre-commit", fs::perms::owner_all);
  is_refused_with("index.lock");
}

// As tuning goes on after a submission: the first winner is the row to beat, and is beaten.
Result tuned_further(Result result, double speedup) {
  const Configuration first = result.winner;
  std::vector<Measurement>& race = result.races[0].measurements;
  for (const Measurement& one : result.measurements) {
    if (one.values != first && one.values != result.baseline->values) race[1] = one;
  }
  race[1].time_ms = race[0].time_ms / speedup;
  result.winner = race[1].values;
  result.baseline = {first, "device", speedup};
  result.finished = "2026-02-01T12:00:00Z";
  return result;
}

TEST_F(Submit, AgainKeepsTheFirstBaselineAndGivesOneText) {
  save(result_, clone_ / "results");
  save(sample_result("copy", kBuiltinSet), clone_ / "results");
  ASSERT_EQ(hone_db(clone_, {"submit", "--push"}).status, 0);
  save(tuned_further(result_, 1.2), clone_ / "results");
  save(sample_result("xger", kBuiltinSet), clone_ / "results");

  const Outcome again = hone_db(clone_, {"submit", "--push"});
  ASSERT_EQ(again.status, 0) << again.err;
  const std::string text = content_of(clone_ / ".git/hone/results-test-card-1.md");
  for (const char* part :
       {"3 added, 0 changed", "from 3 results", "1.25x as fast as the global row",
        "1.50x as fast as the global row", "| 32 | 3 of 17 |"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
  EXPECT_THAT(again.out, testing::StartsWith(text));
  EXPECT_THAT(again.out, HasSubstr("--title 'Add tuning results for Test Card 1'"));
  EXPECT_EQ(git(clone_, {"branch", "--format=%(refname:short)"}), "main\nresults-test-card-1\n");
  EXPECT_EQ(git(clone_, {"status", "--porcelain"}), "");
  EXPECT_EQ(read_result(clone_ / kNewResult).baseline->values, result_.baseline->values);
  EXPECT_THAT(hone_db(clone_, {"submit"}).out, HasSubstr("Nothing to submit"));
  EXPECT_EQ(check_of("results-test-card-1").status, 0);
}

TEST_F(Submit, AToyRunDisplacesNoRealOne) {
  Result toy = result_;
  toy.device.name = "Old Card";
  toy.finished = "2026-02-01T12:00:00Z";
  toy.search_finished = false;
  toy.measurements = toy.races[0].measurements;
  Result small = result_;
  small.device = toy.device;
  small.sizes = small.races[0].sizes = {{"m", 32}, {"n", 32}};
  for (const Result& slight : {toy, small}) {
    save(slight, folder_ / "toy");
    const Outcome outcome = hone_db(clone_, {"submit", "../toy"});
    EXPECT_THAT(outcome.out, HasSubstr("Nothing to submit"));
    EXPECT_THAT(outcome.err, HasSubstr("slight run"));
  }
  EXPECT_EQ(git(clone_, {"status", "--porcelain", "--branch"}), "## main...origin/main\n");
}

TEST_F(Submit, PutsWarningsFirstAndKeepsResultsForOtherProblems) {
  result_.search_finished = false;
  result_.measurements = result_.races[0].measurements;
  result_.notes = {"times vary by 24%, so the device may be busy"};
  save(result_, folder_ / "new");
  Result listed = sample_with_problems("pad", kBuiltinSet);
  listed.device.name = "Old Card";
  save(listed, folder_ / "new");

  const Outcome outcome = hone_db(clone_, {"submit", "../new", "--push", "--branch", "b"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::string top = outcome.out.substr(0, outcome.out.find("## Old Card"));
  EXPECT_THAT(top, testing::AllOf(HasSubstr("## Warnings"), HasSubstr("only 2 configurations"),
                                  HasSubstr("noise")));
  EXPECT_THAT(outcome.out, HasSubstr("| 256 × 1024 | 40 | 2 | 2.00 us | 1.50x | 2.50x |"));
  EXPECT_THAT(committed_files(), HasSubstr(tagged_result_path(listed).generic_string()));
  EXPECT_THAT(committed_files(), Not(HasSubstr(result_path(listed).generic_string())));
  EXPECT_EQ(check_of("b").status, 0);
}

TEST_F(Submit, TellsOfAListThatChangesOnlyRowsByProblem) {
  Result listed = sample_with_problems("xaxpy", kBuiltinSet);
  save(listed, clone_ / "results");
  ASSERT_EQ(hone_db(clone_, {"generate"}).status, 0);
  git(clone_, {"add", "."});
  git(clone_, {"commit", "-qm", "Add a list"});
  git(clone_, {"push", "-q"});

  // The overall row stays, and a third configuration wins the small problem.
  const Configuration second = listed.baseline->values;
  Measurement third = *std::ranges::find_if(listed.measurements, [&](const Measurement& one) {
    return one.ok() && one.values != listed.winner && one.values != second;
  });
  third.time_ms = 0.001;
  listed.races[1].measurements.push_back(third);
  listed.problems[1].winner = third.values;
  listed.baseline = {listed.winner, "device", 1.5};
  save(listed, clone_ / "results");

  const Outcome outcome = hone_db(clone_, {"submit"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  for (const char* part :
       {"1.50x as fast as the device row", "3 moved, 0 new", "other rows by problem"})
    EXPECT_THAT(outcome.out, HasSubstr(part));
  EXPECT_THAT(hone_db(clone_, {"review"}).out, HasSubstr("3 moved, 0 new"));
}

TEST_F(Submit, TheCheckRefusesRowsWithoutAResult) {
  for (const char* family : {"pad", "copy"}) {
    save(sample_result(family, kBuiltinSet), folder_ / family);
    ASSERT_EQ(hone_db(clone_, {"generate", "results", (folder_ / family).string()}).status, 0);
    const Outcome outcome = hone_db(clone_, {"submit", "--check"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err,
                testing::AllOf(HasSubstr(std::string(family) + "_32.hpp"), HasSubstr("no result")));
  }
}

TEST_F(Submit, TheCheckNamesEachFault) {
  const auto fault = [&] {
    const Outcome outcome = hone_db(clone_, {"submit", "--check"});
    return outcome.status == 1 ? outcome.out + outcome.err : "none";
  };
  EXPECT_EQ(fault(), "none");
  const fs::path file = save(result_, clone_ / "results");
  EXPECT_THAT(fault(), HasSubstr("is stale"));
  ASSERT_EQ(hone_db(clone_, {"generate"}).status, 0);
  EXPECT_EQ(fault(), "none");

  fs::rename(file, clone_ / "results/pad_32.json");
  EXPECT_THAT(fault(), HasSubstr(std::string("it belongs at ") + kNewResult));
  fs::remove(clone_ / "results/pad_32.json");
  for (const char* note : {R"(see C:\Users\x\log)", "built by me@box", "on somehost"}) {
    result_.notes = {note};
    save(result_, clone_ / "results");
    EXPECT_THAT(fault(), HasSubstr("notes[0]: it names a local path"));
  }
  result_.notes.clear();
  result_.parameter_names.back() = "ZZ";
  save(result_, clone_ / "results");
  EXPECT_THAT(fault(), HasSubstr("pad has no parameter ZZ"));
  replace_file(file, "{");
  EXPECT_THAT(fault(), HasSubstr("pad_32.json"));
}

TEST_F(Submit, GivesClblastHeadersAndAZipFile) {
  const auto checkout = clblast_checkout();
  if (!checkout) GTEST_SKIP() << "CLBLAST_CHECKOUT is not set";
  git(folder_.path(), {"clone", "-qs", "--bare", checkout->string(), "clblast.git"});
  git(folder_.path(), {"clone", "-qs", "clblast.git", "clblast"});
  Result committed = sample_result("copy", kClblastSet);
  committed.device.name = "Old Card";
  save(committed, clone_ / "results");
  git(clone_, {"add", "."});
  git(clone_, {"commit", "-qm", "Add another person's device"});
  save(sample_result("xdot", kClblastSet), clone_ / "results");

  const Outcome outcome = hone_db(clone_, {"submit", "--clblast", "../clblast", "--push"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(
      git(folder_ / "clblast.git", {"show", "--name-only", "--format=", "results-test-card-1"}),
      "src/database/kernels/xdot/xdot_32.hpp\n");
  EXPECT_EQ(git(folder_ / "clblast", {"status", "--porcelain"}), "");
  EXPECT_EQ(run_in(clone_, {"cmake", "-E", "tar", "tf", "clblast-test-card-1.zip"}).out,
            "clblast_xdot_1_32.json\nclblast_xdot_2_32.json\n");

  save(tuned_further(sample_result("xdot", kClblastSet), 1.2), clone_ / "results");
  save(sample_result("pad", kClblastSet), folder_ / "more");
  ASSERT_EQ(hone_db(clone_, {"submit", "--clblast", "../clblast"}).status, 0);
  const Outcome again = hone_db(clone_, {"submit", "../more", "--clblast", "../clblast"});
  EXPECT_THAT(
      again.out,
      testing::AllOf(HasSubstr("2 added, 0 changed"), HasSubstr("1.50x as fast as the global row"),
                     HasSubstr("unverified"), HasSubstr("on the branch results-test-card-1.")));
  EXPECT_EQ(run_in(clone_, {"cmake", "-E", "tar", "tf", "clblast-test-card-1.zip"}).out,
            "clblast_pad_32.json\nclblast_xdot_1_32.json\nclblast_xdot_2_32.json\n");
}

#ifdef HONE_HAS_LIBARCHIVE
TEST_F(Submit, WithoutACloneMakesAFileThatAMaintainerTakes) {
  result_.notes = {"built in /home/someuser/src"};
  const TempFolder home;
  save(result_, home / "results");
  EXPECT_THAT(hone_db(home.path(), {"submit"}).err, HasSubstr("pass --zip"));
  ASSERT_EQ(hone_db(home.path(), {"submit", "--zip", "mine.zip"}).status, 0);
  EXPECT_THAT(content_of(home / "mine.zip"),
              testing::AllOf(HasSubstr("built in <path>"), Not(HasSubstr("someuser"))));

  ASSERT_EQ(hone_db(clone_, {"submit", (home / "mine.zip").string(), "--push"}).status, 0);
  EXPECT_EQ(committed_files(), std::string(kNewResult) + "\n" + kPadHeader + "\n");
  EXPECT_EQ(check_of("results-test-card-1").status, 0);
}
#endif

TEST_F(Submit, AndTheReviewGiveOneFigureForARow) {
  const Header header = read_header(clone_ / "src/database", "pad", Precision::kSingle).value();
  const NamedValues old = header.find_row(result_.device).value().parameters;
  result_.baseline = {values_in(old, result_.parameter_names), "architecture", 1.244};
  ASSERT_NE(result_.baseline->values, result_.winner);
  save(result_, clone_ / "results");
  for (const char* command : {"submit", "review"})
    EXPECT_THAT(hone_db(clone_, {command}).out, HasSubstr("1.24x as fast as the architecture row"));
}

TEST(Markdown, MentionsNobodyAndReadsWellInATerminal) {
  EXPECT_EQ(markdown("CPU @ 2GHz, CPU@2GHz, ask @ann@bob"), "CPU @ 2GHz, CPU@2GHz, ask `@ann@bob`");
  EXPECT_EQ(markdown("_Card_ a__b PAD_DIMX"), R"(\_Card\_ a\_\_b PAD_DIMX)");
}

TEST(ProblemName, HasTheDescriptionsOrderAndOnlyWhatIsUnusual) {
  const Family* gemm = find_builtin_family("gemm");
  EXPECT_EQ(problem_name(gemm->sizes_with({{"m", 4096}, {"n", 16}, {"k", 512}}), gemm),
            "4096 × 16 × 512");
  EXPECT_EQ(problem_name(gemm->sizes_with({{"m", 1}, {"n", 2}, {"k", 3}, {"batch", 8}}), gemm),
            "1 × 2 × 3 batch=8");
  EXPECT_EQ(problem_name({{"n", 5}}, find_builtin_family("xaxpy")), "n=5");
}

TEST(Privacy, RemovesPathsAndNamesOnly) {
  const std::map<std::string, std::string> cases = {
      {"error: /home/ann/.cache/a.cl:3:1: bad", "error: <path> bad"},
      {R"("C:\Users\Ann Lee\Temp\a.cl", line 3)", R"("<path>", line 3)"},
      {"-I/opt/x/include -D A=1 -I ~/y", "-I<path> -D A=1 -I <path>"},
      {"ann on box7, as bob@box8.lan", "<name> on <name>, as <name>"},
      {"cannot run a/b/c // m / n, 5 GB/s, CPU@2GHz",
       "cannot run a/b/c // m / n, 5 GB/s, CPU@2GHz"}};
  for (const auto& [text, cleaned] : cases)
    EXPECT_EQ(without_private_text(text, {"ann", "box7"}), cleaned);
}

TEST(Privacy, NoHomeFolderSurvivesInAnyText) {
  std::mt19937 dice(1);
  const std::vector<std::string> pieces = {
      " ", "\n", "\"", "(", "=", ": ", "a ", "/ ", "@ ", "-I ", " /home/secret/x "};
  for (int round = 0; round < 500; ++round) {
    std::string text;
    for (int i = 0; i < 8; ++i) text += pieces[dice() % pieces.size()];
    const std::string cleaned = without_private_text(text, {});
    EXPECT_THAT(cleaned, Not(HasSubstr("secret"))) << text;
    EXPECT_EQ(without_private_text(cleaned, {}), cleaned) << text;
  }
}

TEST(ShellWord, ReachesTheShellUnchanged) {
  const std::string text = R"(it's "$(x) y" `y` \ & B)";
  EXPECT_EQ(run({"sh", "-c", "printf %s " + shell_word(text)}).out, text);
}

}  // namespace
}  // namespace hone::test
