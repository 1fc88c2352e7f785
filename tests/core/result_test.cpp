#include "results/result.hpp"

#include "base/random.hpp"
#include "tests/support/support.hpp"

namespace hone {
namespace {

Result random_result(Random& random) {
  const std::vector<std::string> texts = {"", "plain", "a \"quote\" \\ and\nline",
                                          "\xc3\xa4\xe2\x82\xac", "</script>"};
  const auto text = [&] { return texts[random.below(texts.size())]; };
  Result result;
  result.family = "some_family";
  result.kernel_set = "hone";
  result.precision = kPrecisions[random.below(kPrecisions.size())];
  result.complete = random.below(2) == 0;
  result.device = {text(), "GPU", text(), text()};
  result.details.driver_version = text();
  result.notes = {text()};
  result.sizes = {{"n", 64}};
  result.parameter_names = {"A", "B"};
  for (std::int64_t i = 0; i < 20; ++i) {
    Measurement& measurement = result.measurements.emplace_back();
    measurement.values = {i, static_cast<std::int64_t>(random.below(1000))};
    measurement.status = i == 0 ? Status::kOk : static_cast<Status>(random.below(13));
    measurement.detail = text();
    if (!measurement.ok()) continue;
    measurement.time_ms = static_cast<double>(1 + random.below(9999)) / 1000;
    measurement.samples = 3;
  }
  result.winner = result.measurements[0].values;
  result.races = {{result.sizes, {result.measurements[0]}}};
  if (random.below(2) == 0) result.baseline = {{1, 2}, "vendor", 1.25};
  return result;
}

TEST(Result, WritingThenReadingGivesTheSame) {
  Random random(3);
  for (int round = 0; round < 50; ++round) {
    const Result result = random_result(random);
    EXPECT_EQ(result_from(JsonValue::parse(to_text(result), "r.json")), result);
  }
}

TEST(Result, BadInputIsNamedWithPlaceAndCause) {
  Random random(4);
  const std::string text = to_text(random_result(random));
  const std::vector<std::array<std::string, 3>> cases = {
      {"\"version\": 1", "\"version\": 2", "r.json: version: format 2 is newer"},
      {"\"time_ms\":", "\"time_ms\":-", "races[0].measurements[0].time_ms: a time of -"},
      {"\"samples\":3", "\"samples\":\"3\"", "samples: expected a whole number"},
      {"\"seed\": 0", "\"seed\": 1e999", "not valid JSON"},
      {"\"seed\": 0", "\"seed\": NaN", "not valid JSON: parse error at line"},
      {"\"winner\": {\"A\":0", "\"winner\": {\"A\":77", "winner: it is not among the measurements"},
      {"some_family", "../up", "family: expected a name"},
      {"\"A\",\"B\"", "\"B\",\"A\"", "parameter_names[1]: the names must be sorted"}};
  for (const auto& [from, to, message] : cases) {
    const std::string damaged = std::string(text).replace(text.find(from), from.size(), to);
    EXPECT_THAT(test::error_of([&] { result_from(JsonValue::parse(damaged, "r.json")); }),
                testing::HasSubstr(message));
  }
}

TEST(Result, AFilePastTheLimitIsRefusedUnread) {
  const test::TempFolder folder;
  replace_file(folder / "big.json", "");
  EXPECT_THAT(test::error_of([&] { read_result(folder / "big.json"); }),
              testing::HasSubstr("the file is empty"));
  std::filesystem::resize_file(folder / "big.json", kMaxResultBytes + 1);
  EXPECT_THAT(test::error_of([&] { read_result(folder / "big.json"); }),
              testing::HasSubstr("limit of 64 MiB"));
}

TEST(Result, ADeviceNameStaysInsideItsFolder) {
  Result result;
  result.kernel_set = "hone";
  result.family = "pad";
  result.device = {"V", "GPU", "gfx90a:xnack-", "../..\\C:evil?"};
  EXPECT_EQ(result_path(result).generic_string(), "hone/c-evil-gfx90a-xnack/pad_32.json");
}

}  // namespace
}  // namespace hone
