// The child process of time_calls.
#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/error.hpp"
#include "base/os/process.hpp"
#include "base/stopwatch.hpp"
#include "preload/servings.hpp"
#include "tuner/clblast/call_timing.hpp"
#include "tuner/clblast/sample_product.hpp"
#include "tuner/measure/worker/device/opencl.hpp"

namespace hone {
namespace {

double quartile(std::vector<double> times, std::size_t which) {
  std::ranges::sort(times);
  return times[(times.size() - 1) * which / 4];
}

// Timing goes on for longer while the two sides' times overlap.
bool is_enough(const std::array<std::vector<double>, 2>& times, double seconds) {
  const std::size_t rounds = times[0].size();
  if (rounds < 3) return false;
  const bool are_apart = quartile(times[0], 3) < quartile(times[1], 1) ||
                         quartile(times[1], 3) < quartile(times[0], 1);
  return are_apart ? rounds >= 13 || seconds > 2 : rounds >= 61 || seconds > 8;
}

// The time of a call of each, from bursts in turn. It is the lower quartile, since other work on
// the machine only ever adds to a time.
std::array<double, 2> time_in_turns(const std::array<std::function<void()>, 2>& calls,
                                    const cl::CommandQueue& queue,
                                    const os::ParentChannel& parent) {
  constexpr double kBurstMs = 3;
  constexpr double kLongestBurst = 50;
  const auto time_burst = [&](std::size_t side, int count) {
    parent.send("\n");
    const Stopwatch burst;
    for (int i = 0; i < count; ++i) calls[side]();
    queue.finish();
    return burst.seconds() * 1e3 / count;
  };
  // The first calls compile.
  for (const std::size_t side : {0U, 1U}) time_burst(side, 1);

  std::array<std::vector<double>, 2> times;
  const Stopwatch timing;
  while (!is_enough(times, timing.seconds())) {
    for (const std::size_t side : {0U, 1U}) {
      const double count = times[side].empty() ? 1 : kBurstMs / times[side].back();
      times[side].push_back(
          time_burst(side, static_cast<int>(std::clamp(count, 1.0, kLongestBurst))));
    }
  }
  return {quartile(times[0], 1), quartile(times[1], 1)};
}

}  // namespace

void run_call_timer() {
  os::ParentChannel parent;
  const auto receive = [&] { return JsonValue::parse(parent.receive_line(), "the coordinator"); };
  const auto answer = [&](const Json& json) { parent.send(json.line() + '\n'); };
  try {
    const JsonValue setting = receive();
    const std::string file = setting["library"].text();
    Library library(file.empty() ? std::nullopt : std::optional<std::filesystem::path>(file));
    const OpenDevice device(device_info_from(setting["device"]));
    // As an application has it: profiling makes calls slower.
    const cl::CommandQueue queue(device.context, device.device);
    answer(Json::object());
    while (true) {
      const JsonValue request = receive();
      const auto precision = static_cast<Precision>(request["precision"].integer());
      const SampleProduct product(queue, precision, request["sizes"].named_integers());
      const runtime::Kernel gemm(queue(), preload::kProductFamily, precision,
                                 {request["row"].named_values()});
      const auto [call_ms, library_ms] = time_in_turns(
          {[&] { gemm.run(product.arguments()); }, [&] { product.enqueue_in(library); }}, queue,
          parent);
      answer(Json::object({{"call_ms", call_ms}, {"library_ms", library_ms}}));
    }
  } catch (const cl::Error& error) {
    answer(Json::object({{"failure", describe(error)}}));
  } catch (const std::exception& error) {
    answer(Json::object({{"failure", error.what()}}));
  }
  std::_Exit(0);
}

}  // namespace hone
