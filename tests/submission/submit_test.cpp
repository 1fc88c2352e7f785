#include <random>

#include "base/text.hpp"
#include "clblast/naming.hpp"
#include "family/family.hpp"
#include "generator/submit/git.hpp"
#include "generator/submit/privacy.hpp"
#include "tests/submission/samples.hpp"

namespace hone::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kNewResult = "results/hone/test-card-1-sm8-6/pad_32.json";
constexpr const char* kPadHeader = "src/database/kernels/pad/pad_32.hpp";

// A clone, with a blank in its path, of a bare repository that has one device.
class Submit : public testing::Test {
 protected:
  void SetUp() override {
    git(folder_.path(), {"init", "-q", "--bare", "-b", "main", "origin.git"});
    git(folder_.path(), {"clone", "-q", "origin.git", "my clone"});
    Result old = sample_result("pad", kBuiltinSet, 7);
    old.device.name = "Old Card";
    save(old, clone_ / "results");
    replace_file(clone_ / "README", "first\n");
    ASSERT_EQ(hone_db(clone_, {"generate"}).status, 0);
    git(clone_, {"add", "."});
    git(clone_, {"commit", "-qm", "Start"});
    git(clone_, {"push", "-qu", "origin", "HEAD"});
  }

  std::string committed_files() const { return git(clone_, {"show", "--name-only", "--format="}); }

  // As CI sees the branch.
  Outcome check_of(const std::string& branch) const {
    git(folder_.path(), {"clone", "-q", "-b", branch, "origin.git", "ci"});
    return hone_db(folder_ / "ci", {"submit", "--check"});
  }

  TempFolder folder_;
  fs::path clone_ = folder_ / "my clone";
  Result result_ = sample_result("pad", kBuiltinSet);
};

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
       {"555.1", "| 32 | 1 of 16 | no result: copy,", "| pad | 1.25x |", "## Defaults",
        "matched the reference", "git push -u origin results-test-card-1\n",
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
