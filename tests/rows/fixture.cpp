#include "tests/rows/fixture.hpp"

#include "base/files.hpp"

namespace hone::test {

RowsTest::RowsTest() {
  cl_platform_id platform = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  EXPECT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr), CL_SUCCESS);
  identity_ = runtime::identity_of(device_);
}

Outcome RowsTest::call(const std::string& name, const std::vector<std::string>& arguments) const {
  std::vector<std::string> words = {"sh", "-c", R"(cd "$0" && exec "$@")", folder_.path().string(),
                                    program(name)};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const Outcome outcome = run(words, {{"TMPDIR", folder_.path().string()}});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  return outcome;
}

Result RowsTest::made_up(const Family& family, const std::string& kernel_set,
                         const std::vector<Configuration>& configurations) const {
  Result result;
  result.family = family.name;
  result.kernel_set = kernel_set;
  result.complete = true;
  result.search_finished = true;
  result.finished = "2026-01-31T12:00:00Z";
  result.device = identity_;
  result.details.driver_version = runtime::query_text(device_, CL_DRIVER_VERSION);
  result.sizes = family.sizes;
  result.parameter_names = family.parameter_names();
  result.winner = configurations.at(0);
  for (const Configuration& values : configurations) {
    Measurement& measured = result.measurements.emplace_back();
    measured.values = values;
    measured.time_ms = static_cast<double>(result.measurements.size());
    measured.samples = 5;
  }
  return result;
}

void RowsTest::store(const Result& result, const std::string& ending) const {
  replace_file(results_ / result_path(result).replace_extension(ending), to_text(result));
}

}  // namespace hone::test
