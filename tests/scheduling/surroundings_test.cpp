// The grids around a list's problems, and what hone run makes of their times.
#include "tuner/tuning/surroundings.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/random.hpp"
#include "family/family_reader.hpp"
#include "preload/servings.hpp"
#include "tests/scheduling/fake_run.hpp"

namespace hone::test {
namespace {

using preload::Shape;

class Grids : public FakeRun {
 protected:
  // On a large GPU.
  std::vector<Grid> grids_of(const std::string& csv) {
    device_.details.compute_units = 132;
    device_.details.clock_mhz = 1980;
    device_.global_bytes = device_.max_buffer_bytes = std::int64_t{1} << 36;
    options_.out = folder_ / "out";
    options_.problems = folder_ / "problems.csv";
    replace_file(options_.problems, csv);
    const KernelProvider kernels(kBuiltinSet, KnownRows::builtin());
    return grids_around(
        TaskPlan(options_, kernels, *find_builtin_family("gemm"), Precision::kSingle, device_));
  }

  // As if there had been time for so many points, and each had gained.
  static preload::TimedGrid timed(const Grid& grid, std::size_t count) {
    preload::TimedGrid its{.rows = {0}};
    for (std::size_t i = 0; i < std::min(count, grid.points.size()); ++i)
      its.add(preload::shape_of(Precision::kSingle, grid.points[i], false), 2);
    return its;
  }

  static bool encloses(const preload::TimedGrid& grid, const Shape& shape) {
    return grid.judge(shape).outcome == preload::Outcome::kServed;
  }
};

TEST_F(Grids, OnePromptLengthOfALanguageModelSoonCoversTheOthers) {
  // The weights' products and the two of attention, whose cache has a multiple of 32 places.
  const auto shapes_at = [](std::int64_t tokens, std::int64_t before) {
    const std::int64_t cache = (before + tokens + 31) / 32 * 32;
    std::vector<Shape> shapes;
    for (const auto [m, k] : std::vector<std::array<std::int64_t, 2>>{
             {2048, 2048}, {5632, 2048}, {2048, 5632}, {32000, 2048}, {cache, 128}, {128, cache}})
      shapes.push_back({Precision::kSingle, m, tokens, k, 1, 1, 0});
    return shapes;
  };
  std::string csv = "m,n,k,transpose_a\n";
  for (const std::int64_t tokens : {2, 512}) {
    for (const Shape& shape : shapes_at(tokens, 0))
      csv += fmt::format("{},{},{},1\n", shape.m, shape.n, shape.k);
  }
  const std::vector<Grid> grids = grids_of(csv);
  ASSERT_EQ(grids.size(), 1U);
  const preload::TimedGrid grid = timed(grids[0], 280);
  for (const auto& [tokens, before] : {std::pair(33, 0), {100, 0}, {500, 0}, {488, 512}}) {
    for (const Shape& shape : shapes_at(tokens, before))
      EXPECT_TRUE(encloses(grid, shape)) << shape.m << ' ' << shape.n << ' ' << shape.k;
  }
}

TEST_F(Grids, EncloseWhatLiesNearAnyProblemAndNoOtherKind) {
  Random random(1);
  const auto between = [&](double least, double most) {
    return std::llround(std::ceil(least * std::pow(most / least, random.uniform())));
  };
  for (int list = 0; list < 4; ++list) {
    const Shape own{Precision::kSingle,
                    between(1, 300),
                    between(1, 300),
                    between(1, 300),
                    list % 2 == 0 ? 1 : between(2, 9),
                    0,
                    1};
    const preload::TimedGrid grid =
        timed(grids_of(fmt::format("m,n,k,batch,transpose_b\n{},{},{},{},1\n", own.m, own.n, own.k,
                                   own.batch))[0],
              SIZE_MAX);
    for (int draw = 0; draw < 100; ++draw) {
      Shape shape = own;
      for (std::int64_t* size : {&shape.m, &shape.n, &shape.k})
        *size = between(static_cast<double>(*size) / 4, static_cast<double>(*size) * 2);
      ASSERT_TRUE(encloses(grid, shape)) << shape.m << ' ' << shape.n << ' ' << shape.k;
      shape.batch = own.batch == 1 ? 2 : 1;
      EXPECT_FALSE(encloses(grid, shape));
    }
  }
}

TEST_F(Grids, LeaveOutThinProductsOfHugeMatrices) {
  const auto largest_a = [&](const std::string& csv) {
    const std::vector<Grid> grids = grids_of(csv);
    std::int64_t largest = 0;
    for (const NamedValues& sizes : grids.at(0).points)
      largest = std::max(largest, sizes.at("m") * sizes.at("k"));
    return largest;
  };
  EXPECT_LE(largest_a("m,n,k\n4096,1,4096\n"), 1 << 28);
  EXPECT_GT(largest_a("m,n,k\n16384,1,16384\n"), 1 << 28);
}

TEST_F(Grids, AreNotNeededForACompleteResult) {
  provider_ = FakeProvider("mine", KnownRows::of_tree(folder_ / "database"), {"library", ""});
  options_.problems = folder_ / "problems.csv";
  replace_file(options_.problems, "n\n1024\n");
  options_.budget_s = 200;
  options_.compile_timeout_s = 1000;
  fate_ = [](const Job& job, const Configuration& values) {
    Fate fate = bowl(values);
    const auto* request = std::get_if<VerifyRequest>(&job.request);
    if (request != nullptr && !request->nearby.empty()) fate.compile_s = 500;
    return fate;
  };
  const Result cut = tune(family("toy", 6));
  EXPECT_TRUE(cut.complete);
  EXPECT_GT(cut.problems.at(0).library_ms, 0);
  EXPECT_THAT(cut.notes, testing::Contains(testing::StartsWith("no sizes around n=1024")));

  options_.budget_s.reset();
  EXPECT_EQ(tune(family("toy", 6)).surroundings.size(), 1U);
}

TEST_F(Grids, AreTimedWithinABudgetAndAgainWithoutIt) {
  provider_ = FakeProvider("mine", KnownRows::of_tree(folder_ / "database"), {"library", ""});
  options_.problems = folder_ / "problems.csv";
  replace_file(options_.problems, "n\n1024\n");
  std::vector<double> allowances_s;
  fate_ = [&](const Job& job, const Configuration& values) {
    Fate fate = bowl(values);
    const auto* request = std::get_if<VerifyRequest>(&job.request);
    if (request != nullptr && !request->nearby.empty())
      fate.compile_s = 1.5 * allowances_s.emplace_back(request->allowance_s);
    return fate;
  };
  options_.budget_s = 20;
  EXPECT_EQ(tune(family("toy", 6)).surroundings.size(), 1U);
  options_.budget_s.reset();
  EXPECT_EQ(tune(family("toy", 6)).surroundings.size(), 1U);
  EXPECT_GT(allowances_s.back(), 2 * allowances_s.front());
}

}  // namespace
}  // namespace hone::test
