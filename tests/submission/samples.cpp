#include "tests/submission/samples.hpp"

#include <random>
#include <set>

#include "family/family_reader.hpp"
#include "family/kernel_source.hpp"
#include "space/family_space.hpp"

namespace hone::test {
namespace {

namespace fs = std::filesystem;

Measurement timed(const Configuration& values, double time_ms) {
  return {values, Status::kOk, time_ms, 0.08, 5, {time_ms * 0.75, time_ms * 0.25}, "", 0.1, 0};
}

}  // namespace

Result sample_result(const std::string& family, const std::string& kernel_set, std::uint64_t seed,
                     Precision precision) {
  const Family& described = *find_builtin_family(family);
  Result result;
  result.family = family;
  result.precision = precision;
  result.kernel_set = kernel_set;
  result.complete = true;
  result.finished = "2026-01-31T12:00:00Z";
  result.device = {"NVIDIA", "GPU", "SM8.6", "Test Card 1"};
  result.details = {
      "Test Card 1", "NVIDIA Corporation", "NVIDIA Corporation", "OpenCL 3.0", "555.1", 1500, 80};
  result.source_hash = read_kernel_source(described, kBuiltinSet).hash;
  result.sizes = described.sizes;
  result.search = "auto";
  result.search_finished = true;
  result.parameter_names = described.parameter_names();

  Random random(seed);
  std::mt19937_64 dice(seed);
  // Few distinct times, so that there are ties, and closer than CLBlast's three decimals.
  const auto any_time = [&] { return static_cast<double>(100 + dice() % 16) / 1e4; };
  const Space space = family_space(
      described, constraint_rules(described, kernel_set, {precision, result.sizes, {}}));
  std::set<Configuration> members;
  for (int i = 0; i < 24; ++i) members.insert(space.sample(random).value());
  if (!described.kernel_sets.at(kernel_set).hazards.empty()) members.insert(described.fallback());
  for (const Configuration& member : members) {
    result.measurements.push_back(timed(member, any_time()));
    result.measurements.back().at_s = static_cast<double>(result.measurements.size());
  }
  do {
    result.winner = result.measurements[dice() % members.size()].values;
  } while (described.find_hazard(kernel_set, result.winner, precision) != nullptr);
  result.baseline = {*members.begin() == result.winner ? *members.rbegin() : *members.begin(),
                     "global", 1.25};
  if (!described.is_threshold) {
    result.races = {
        {result.sizes,
         {timed(result.winner, any_time()), timed(result.baseline->values, any_time())}}};
    return result;
  }
  for (const std::int64_t size : described.parameters[0].values) {
    result.races.push_back({{{"k", size}, {"m", size}, {"n", size}},
                            {timed({0}, any_time()), timed({1985}, any_time())}});
  }
  return result;
}

Result sample_with_problems(const std::string& family, const std::string& kernel_set) {
  Result result = sample_result(family, kernel_set);
  NamedValues small = result.sizes;
  small.begin()->second /= 4;
  const Configuration other = result.baseline->values;
  result.problems = {{result.sizes, 3, result.winner, 0.01, 0, 0},
                     {small, 40, other, 0.002, 0.004, 0.01}};
  result.races = {{result.sizes, {timed(result.winner, 0.01), timed(other, 0.02)}},
                  {small, {timed(result.winner, 0.003), timed(other, 0.002)}}};
  return result;
}

std::string clblast_text(const std::string& kernel_family, const NamedValues& sizes,
                         const std::vector<NamedValues>& configurations) {
  Json json = Json::object({{"kernel_family", kernel_family},
                            {"precision", "32"},
                            {"clblast_device_type", "GPU"},
                            {"clblast_device_vendor", "NVIDIA"},
                            {"clblast_device_architecture", "SM8.6"},
                            {"clblast_device_name", "Test Card 1"}});
  for (const auto& [name, size] : sizes) json.set("arg_" + name, std::to_string(size));
  Json list = Json::list();
  double time = 0;
  for (const NamedValues& parameters : configurations) {
    list.add(Json::object({{"kernel", "Kernel"}, {"time", ++time}, {"parameters", parameters}}));
  }
  json.set("results", list);
  return json.pretty();
}

fs::path save(const Result& result, const fs::path& folder) {
  fs::path file = folder / result_path(result);
  replace_file(file, to_text(result));
  return file;
}

Outcome run_in(const fs::path& folder, const std::vector<std::string>& command,
               std::map<std::string, std::string> environment) {
  environment.insert({{"GIT_CONFIG_GLOBAL", "/dev/null"},
                      {"GIT_CONFIG_NOSYSTEM", "1"},
                      {"GIT_AUTHOR_NAME", "Test"},
                      {"GIT_AUTHOR_EMAIL", "test@example.invalid"},
                      {"GIT_COMMITTER_NAME", "Test"},
                      {"GIT_COMMITTER_EMAIL", "test@example.invalid"}});
  std::vector<std::string> words = {"sh", "-c", R"(cd "$0" && exec "$@")", folder.string()};
  words.insert(words.end(), command.begin(), command.end());
  return run(words, environment);
}

Outcome hone_db(const fs::path& folder, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), program("hone-db"));
  return run_in(folder, arguments, {{"LOGNAME", "someuser"}, {"HOSTNAME", "somehost"}});
}

std::string git(const fs::path& folder, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "git");
  const Outcome outcome = run_in(folder, arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

}  // namespace hone::test
