#pragma once

#include "family/family.hpp"
#include "tests/submission/samples.hpp"

namespace hone::test {

inline constexpr const char* kNewResult = "results/hone/test-card-1-sm8-6/pad_32.json";
inline constexpr const char* kPadHeader = "src/database/kernels/pad/pad_32.hpp";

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
  std::filesystem::path clone_ = folder_ / "my clone";
  Result result_ = sample_result("pad", kBuiltinSet);
};

}  // namespace hone::test
