#include "runtime/runtime.hpp"

#include <fmt/format.h>
#include <CL/opencl.hpp>

#include <fstream>
#include <thread>

#include "base/files.hpp"
#include "base/random.hpp"
#include "results/result.hpp"
#include "runtime/driver.hpp"
#include "tests/support/support.hpp"

namespace hone::runtime {
namespace {

namespace fs = std::filesystem;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Numbers = std::vector<float>;

// y = 2 * y + alpha * x, in two launches that both change y and hand over through scratch memory.
constexpr const char* kDescription = R"({
  "version": 1, "name": "twice", "summary": "A test", "precisions": [32],
  "parameters": {"BROKEN": {"values": [0, 1]}, "GROUP": {"values": [1, 2, 4]}},
  "constraints": [{"holds": "n % GROUP == 0"}, {"holds": "n != 13", "why": "bad luck"}],
  "sizes": {"n": 64, "from": "0"},
  "scalars": {"alpha": 2},
  "buffers": {"x": {"elements": "from + n"}, "y": {"elements": "n", "role": "output"},
              "kept": {"elements": "n", "role": "scratch"}},
  "launches": [
    {"kernel": "first", "arguments": ["alpha", "x", "from", "kept", "y"], "global": ["n"], "local": [1]},
    {"kernel": "second", "arguments": ["kept", "y"], "global": ["n"], "local": ["GROUP"]}],
  "work": {"bytes": "n"},
  "kernel_sets": {"own": {"sources": ["twice.cl"]}}
})";

constexpr const char* kSource = R"(
#if BROKEN
#error this row is broken
#endif
kernel void first(float alpha, global float* x, int from, global float* kept, global float* y) {
  kept[get_global_id(0)] = alpha * x[from + get_global_id(0)];
  y[get_global_id(0)] *= 2;
}
// The driver refuses to launch it in groups of 4.
kernel __attribute__((reqd_work_group_size(GROUP == 4 ? 1 : GROUP, 1, 1)))
void second(global float* kept, global float* y) { y[get_global_id(0)] += kept[get_global_id(0)]; }
)";

class Runtime : public testing::Test {
 protected:
  Runtime() {
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    std::vector<cl::Device> devices;
    platforms.at(0).getDevices(CL_DEVICE_TYPE_ALL, &devices);
    device_ = devices.at(0);
    context_ = cl::Context(device_);
    queue_ = cl::CommandQueue(context_, device_);
    options_.cache_folder = "";
  }

  // With the rows {BROKEN, GROUP} of the device, its vendor and all devices.
  Kernel twice(const database::Values& own = {0, 1}, const database::Values& vendor = {},
               const database::Values& global = {}) {
    const database::Device id = identify(device_());
    table_ = {"twice",
              Precision::kSingle,
              "own",
              {"BROKEN", "GROUP"},
              {{{id}, own},
               {{{id.vendor, id.type, "", ""}, database::Level::kVendor}, vendor},
               {{{}, database::Level::kGlobal}, global}}};
    std::erase_if(table_.rows, [](const database::Row& row) { return row.values.empty(); });
    return {queue_(),
            {{&table_}, {{"twice/family.json", kDescription}, {"twice/twice.cl", kSource}}},
            "twice",
            Precision::kSingle,
            options_};
  }

  cl::Buffer filled(std::size_t count, float value) const {
    Numbers numbers(count, value);
    return {context_, CL_MEM_COPY_HOST_PTR, count * sizeof(float), numbers.data()};
  }

  Numbers read(const cl::Buffer& buffer) const {
    Numbers numbers(buffer.getInfo<CL_MEM_SIZE>() / sizeof(float));
    queue_.enqueueReadBuffer(buffer, CL_TRUE, 0, numbers.size() * sizeof(float), numbers.data());
    return numbers;
  }

  // Runs it at that size and checks the outcome.
  Row run_right(const Kernel& kernel, std::size_t n = 8) const {
    const cl::Buffer x = filled(n, 5);
    const cl::Buffer y = filled(n, 1);
    Row row = kernel.run({{"n", n}, {"alpha", 3}, {"x", x()}, {"y", y()}});
    EXPECT_THAT(read(y), Each(17));
    return row;
  }

  static std::string refusal_of(const std::function<void()>& action) {
    try {
      action();
    } catch (const Error& error) {
      return error.is_refusal() ? error.what() : "no refusal";
    }
    return "no error";
  }

  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  database::Table table_;
  Options options_;
};

TEST_F(Runtime, RunsABuiltinFamily) {
  const cl::Buffer x = filled(4096, 2);
  const cl::Buffer y = filled(4096, 3);
  const cl::Buffer result = filled(1, 0);
  Kernel(queue_(), "xdot", Precision::kSingle, options_)
      .run({{"n", 1000}, {"x", x()}, {"y", y()}, {"result", result()}});
  EXPECT_THAT(read(result), ElementsAre(6000));
  EXPECT_THAT(refusal_of([&] { Kernel(queue_(), "xdto", Precision::kSingle); }),
              HasSubstr("did you mean 'xdot'"));
}

TEST_F(Runtime, TellsTheRowAndTakesEachCallsOwnArguments) {
  const Kernel kernel = twice({0, 2}, {0, 1});
  EXPECT_EQ(run_right(kernel).text, "BROKEN=0 GROUP=2");
  EXPECT_EQ(run_right(kernel).origin, "device");
  EXPECT_EQ(run_right(kernel, 7).origin, "vendor");

  Numbers numbers = {1, 2, 3, 4};
  const cl::Buffer x(queue_, numbers.begin(), numbers.end(), true);
  const cl::Buffer y = filled(2, 0);
  kernel.run({{"n", 2}, {"from", 2}, {"alpha", 1.0F}, {"x", x()}, {"y", y()}});
  kernel.run({{"n", 2}, {"alpha", 100.0}, {"x", x()}, {"y", y()}});
  EXPECT_THAT(read(y), ElementsAre(106, 208));
}

TEST_F(Runtime, FallsBackPastRowsThatDoNotBuildOrLaunch) {
  // The second row's first launch has doubled y by the time that the driver refuses the other.
  const Kernel kernel = twice({1, 1}, {0, 4}, {0, 2});
  for (int call = 0; call < 2; ++call) {
    const Row row = run_right(kernel);
    EXPECT_EQ(row.origin, "global");
    EXPECT_THAT(row.passed_over, ElementsAre(HasSubstr("this row is broken"),
                                             HasSubstr("CL_INVALID_WORK_GROUP_SIZE")));
  }
  EXPECT_EQ(run_right(twice({1, 1})).origin, "fallback");
}

TEST_F(Runtime, ARefusalLeavesTheBuffersAlone) {
  const Kernel kernel = twice();
  const cl::Buffer x = filled(16, 5);
  const cl::Buffer y = filled(16, 1);
  const cl::Buffer foreign(cl::Context(device_), CL_MEM_READ_WRITE, 64);
  const std::vector<std::pair<std::vector<Argument>, std::string>> mistakes = {
      {{{"n", 17}, {"alpha", 1}, {"x", x()}}, "x has 64 bytes, and these sizes need 68"},
      {{{"n", 16}, {"from", 1}, {"alpha", 1}, {"x", x()}}, "x has 64 bytes"},
      {{{"n", 13}, {"alpha", 1}, {"x", x()}}, "bad luck"},
      {{{"n", 0}, {"alpha", 1}, {"x", x()}}, "the size n is 0"},
      {{{"n", -1}, {"alpha", 1}, {"x", x()}}, "n is a size"},
      {{{"n", 1LL << 32}, {"alpha", 1}, {"x", x()}}, "is not in 1 to"},
      {{{"n", 2.5}, {"alpha", 1}, {"x", x()}}, "n is a size"},
      {{{"alpha", 1}, {"x", x()}}, "the size n is missing"},
      {{{"n", 8}, {"x", x()}}, "the scalar alpha is missing"},
      {{{"n", 8}, {"alpha", 1}}, "the buffer x is missing"},
      {{{"n", 8}, {"alpha", 1}, {"x", 1}}, "x is a buffer"},
      {{{"n", 8}, {"alpha", 1}, {"x", foreign()}}, "not a buffer of the queue's context"},
      {{{"n", 8}, {"n", 8}, {"alpha", 1}, {"x", x()}}, "n is given twice"},
      {{{"n", 8}, {"alpha", std::complex<double>(1, 1)}, {"x", x()}}, "takes a real number"},
      {{{"n", 8}, {"alhpa", 1}, {"x", x()}}, "did you mean 'alpha'"}};
  for (auto mistake : mistakes) {
    mistake.first.emplace_back("y", y());
    EXPECT_THAT(refusal_of([&] { kernel.run(mistake.first); }), HasSubstr(mistake.second));
  }
  options_.row = {{"GROUP", 4}};
  EXPECT_THAT(refusal_of([&] {
                twice().run({{"n", 8}, {"alpha", 1}, {"x", x()}, {"y", y()}});
              }),
              HasSubstr("no row of twice runs at n=8"));
  EXPECT_THAT(read(y), Each(1));
}

TEST_F(Runtime, WaitsForItsListAndGivesOneEventOnAnyQueue) {
  const Kernel kernel = twice();
  for (const bool is_in_order : {true, false}) {
    const cl::CommandQueue queue(context_, device_,
                                 is_in_order ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    const cl::Buffer x = filled(8, 5);
    const cl::Buffer y = filled(8, 1);
    cl::UserEvent gate(context_);
    cl::Event done;
    kernel.run({{"n", 8}, {"alpha", 3}, {"x", x()}, {"y", y()}}, {{gate()}, &done(), queue()});
    queue.flush();
    // A call on another queue neither waits for that one nor takes its scratch buffer.
    run_right(kernel);
    EXPECT_NE(done.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(), CL_COMPLETE);
    gate.setStatus(CL_COMPLETE);
    done.wait();
    EXPECT_THAT(read(y), Each(17));
  }
}

TEST_F(Runtime, ThreadsAndQueuesShareAKernel) {
  constexpr std::size_t kSize = 4096;
  constexpr int kCalls = 20;
  const Kernel kernel = twice();
  const cl::Buffer x = filled(kSize, 1);
  const std::vector<cl::CommandQueue> queues = {
      queue_, cl::CommandQueue(context_, device_),
      cl::CommandQueue(context_, device_, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};
  std::vector<cl::Buffer> outputs;
  outputs.reserve(6 * std::size_t{kCalls});
  for (int i = 0; i < 6 * kCalls; ++i) outputs.push_back(filled(kSize, 0));
  std::vector<std::thread> threads;
  threads.reserve(6);
  for (std::size_t first = 0; first < 6; ++first) {
    threads.emplace_back([&, first] {
      for (std::size_t i = first; i < outputs.size(); i += 6) {
        kernel.run({{"n", kSize}, {"alpha", i}, {"x", x()}, {"y", outputs[i]()}},
                   {.queue = queues[first % 3]()});
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const cl::CommandQueue& queue : queues) queue.finish();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    EXPECT_EQ(read(outputs[i]), Numbers(kSize, static_cast<float>(i)));
  }
}

// A family of one source, with no table.
constexpr const char* kOwnFamily =
    R"({{"name": "own", "sources": ["k.cl"], "precisions": [32], {}}})";

class OwnFamily : public Runtime {
 protected:
  Kernel own(const std::string& keys, const char* source, const database::Values& row = {0}) {
    const std::string description = fmt::format(fmt::runtime(kOwnFamily), keys);
    table_ = {"own", Precision::kSingle, "own", {"P"}, {{{{}, database::Level::kGlobal}, row}}};
    return {queue_(),
            {{&table_}, {{"own/family.json", description}, {"own/k.cl", source}}},
            "own",
            Precision::kSingle,
            options_};
  }
};

TEST_F(OwnFamily, OffsetsReachArgumentsDefinesConstraintsAndLengths) {
  const Kernel kernel = own(R"("parameters": {"P": [0, 1]}, "sizes": {"n": 2, "at": "0"},
    "defines": {"FAR": "at > 20"}, "constraints": ["P == 0 || at % 4 == 0", "at != 9"],
    "buffers": {"y": {"elements": "at + 1", "role": "output"}},
    "launches": [{"kernel": "k", "global": [1], "arguments": ["y", "at", {"type": "long", "value": "2 * at"}]}])",
                            "kernel void k(global float* y, int at, long twice) { y[at] = twice + "
                            "100 * FAR + 1000 * P; }",
                            {1});
  const cl::Buffer y = filled(32, -1);
  const auto run_at = [&](int at) { kernel.run({{"n", 2}, {"at", at}, {"y", y()}}); };
  Numbers expected(32);
  for (int at = 0; at < 32; ++at) {
    if (at != 9) run_at(at);
    expected[static_cast<std::size_t>(at)] =
        static_cast<float>(at == 9 ? -1 : 2 * at + (at > 20 ? 100 : 0) + (at % 4 == 0 ? 1000 : 0));
  }
  EXPECT_THAT(refusal_of([&] { run_at(33); }), HasSubstr("these sizes need 136"));
  EXPECT_THAT(refusal_of([&] { run_at(9); }), HasSubstr("requires at != 9"));
  EXPECT_EQ(read(y), expected);
}

TEST_F(OwnFamily, ARowWhoseLocalArgumentDoesNotFitIsPassedOver) {
  const Kernel kernel =
      own(R"("parameters": {"P": [0, 1]}, "sizes": {"n": 2},
    "buffers": {"y": {"elements": 1, "role": "output"}},
    "launches": [{"kernel": "k", "global": [1], "arguments": ["y", {"local_bytes": "P ? n : 4"}]}])",
          "kernel void k(global float* y, local float* near) { *y = *near = P; }", {1});
  const cl::Buffer y = filled(1, -1);
  EXPECT_EQ(kernel.run({{"n", 64}, {"y", y()}}).text, "P=1");
  EXPECT_EQ(kernel.run({{"n", 1 << 30}, {"y", y()}}).text, "P=0");
  EXPECT_THAT(read(y), ElementsAre(0));
}

TEST_F(OwnFamily, UndoingALaunchRestoresOnlyTheLayout) {
  options_.row = {{"P", 0}};
  // What the first kernel writes beside the layout stands for the work of another queue.
  const Kernel kernel =
      own(R"("parameters": {"P": [0]}, "sizes": {"n": 2, "at": "0"},
    "buffers": {"y": {"layout": {"offset": "at", "sides": [2, 2, 2], "strides": [3, 6]}, "role": "output"}},
    "launches": [{"kernel": "spoil", "global": [14], "arguments": ["y"]},
                 {"kernel": "refused", "global": [2], "local": [2], "arguments": ["y"]}])",
          "kernel void spoil(global float* y) { y[get_global_id(0)] = 7; }\n"
          "kernel __attribute__((reqd_work_group_size(1, 1, 1))) void refused(global float* y) {}");
  const cl::Buffer y = filled(14, 1);
  EXPECT_THAT(refusal_of([&] {
                kernel.run({{"n", 2}, {"at", 2}, {"y", y()}});
              }),
              HasSubstr("CL_INVALID_WORK_GROUP_SIZE"));
  EXPECT_THAT(read(y), ElementsAre(7, 7, 1, 1, 7, 1, 1, 7, 1, 1, 7, 1, 1, 7));
}

TEST_F(OwnFamily, AnOutputMayShareABufferWithAnInputButNoElement) {
  const Kernel kernel = own(R"("parameters": {"P": [0]},
    "sizes": {"rows": 2, "columns": 2, "x_step": 2, "y_step": 2, "x_at": "0", "y_at": "0"},
    "buffers": {"x": {"layout": {"offset": "x_at", "sides": ["rows", "columns"], "strides": ["x_step"]}},
                "y": {"layout": {"offset": "y_at", "sides": ["rows", "columns"], "strides": ["y_step"]}, "role": "output"}},
    "launches": [{"kernel": "k", "global": [1], "arguments": ["x", "y"]}])",
                            "kernel void k(global float* x, global float* y) {}");
  const std::size_t origin = device_.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8 / sizeof(float);
  cl::Buffer whole = filled(origin + 64, 0);
  const cl_buffer_region region{origin * sizeof(float), 64 * sizeof(float)};
  const cl::Buffer part =
      whole.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
  Random random(1);
  for (int round = 0; round < 500; ++round) {
    const auto draw = [&](std::size_t most) { return 1 + random.below(most); };
    const std::size_t rows = draw(3), columns = draw(4), x_step = draw(8), y_step = draw(8),
                      x_at = draw(20), y_at = draw(20);
    bool is_shared = false;
    for (std::size_t i = 0; i < rows * columns; ++i) {
      for (std::size_t j = 0; j < rows * columns; ++j) {
        is_shared |= x_at + i / rows * x_step + i % rows == y_at + j / rows * y_step + j % rows;
      }
    }
    const bool in_part = round % 2 == 0;
    ASSERT_EQ(refusal_of([&] {
                kernel.prepare({{"rows", rows},
                                {"columns", columns},
                                {"x_step", x_step},
                                {"y_step", y_step},
                                {"x", whole()},
                                {"x_at", origin + x_at},
                                {"y", in_part ? part() : whole()},
                                {"y_at", in_part ? y_at : origin + y_at}});
              }),
              is_shared ? "the output y overlaps x" : "no error")
        << round;
  }
}

TEST_F(Runtime, TheDiskCacheDropsItsOldestProgramsAndNothingElse) {
  const test::TempFolder folder;
  const std::vector<std::string> names = {"0000000000000001.program", "0000000000000002.program",
                                          "mine.program"};
  int hours = 0;
  for (const std::string& name : names) {
    replace_file(folder / name, "");
    fs::resize_file(folder / name, 200 * kMebibyte);
    fs::last_write_time(folder / name,
                        fs::last_write_time(folder / name) - std::chrono::hours(++hours));
  }
  options_.cache_folder = folder.path().string();
  run_right(twice());
  for (const std::string& name : names) EXPECT_EQ(fs::exists(folder / name), name != names[1]);
}

TEST_F(Runtime, TheDiskCacheIsUsedAndSurvivesDamage) {
  const test::TempFolder folder;
  const auto run_afresh = [&] {
    release_programs();
    run_right(twice());
  };
  options_.cache_folder = (folder / "cache").string();
  run_afresh();
  const std::vector<fs::path> files(fs::directory_iterator(folder / "cache"), {});
  ASSERT_EQ(files.size(), 1U);
  const std::string whole = test::content_of(files[0]);

  // A program from the compiler would replace the file.
  const auto long_ago = fs::last_write_time(files[0]) - std::chrono::hours(1);
  fs::last_write_time(files[0], long_ago);
  run_afresh();
  EXPECT_EQ(fs::last_write_time(files[0]), long_ago);

  std::string flipped = whole;
  flipped[whole.size() / 2] ^= 1;
  for (const std::string& damaged : {std::string(), whole.substr(0, whole.size() / 2), flipped}) {
    replace_file(files[0], damaged);
    run_afresh();
    EXPECT_NE(test::content_of(files[0]), damaged);
  }
  options_.cache_folder = (files[0] / "below a file").string();
  run_afresh();
}

TEST_F(Runtime, TakesRowsByProblemFromThisDevicesResults) {
  const test::TempFolder folder;
  Result result;
  result.family = "twice";
  result.kernel_set = "own";
  result.complete = true;
  result.finished = "2026-01-31T12:00:00Z";
  result.device = identity_of(device_());
  result.sizes = {{"n", 8}};
  result.parameter_names = {"BROKEN", "GROUP"};
  result.winner = {0, 1};
  result.problems = {{{{"n", 8}}, 1, {0, 1}, 1}, {{{"n", 1000}}, 1, {0, 2}, 1}};
  Measurement measured;
  measured.values = result.winner;
  measured.time_ms = 1;
  measured.samples = 1;
  result.measurements = {measured, measured};
  result.measurements[1].values = {0, 2};
  replace_file(folder / result_path(result), to_text(result));
  options_.results = folder.path().string();
  EXPECT_EQ(run_right(twice({}, {0, 1}), 10).text, "BROKEN=0 GROUP=1");
  EXPECT_EQ(run_right(twice({}, {0, 1}), 900).text, "BROKEN=0 GROUP=2");
  EXPECT_EQ(run_right(twice({}, {0, 1}), 901).origin, "results");

  const fs::path file = folder / result_path(result);
  result.device.name = "Another device";
  replace_file(file, to_text(result));
  EXPECT_EQ(run_right(twice({}, {0, 1}), 900).origin, "vendor");
  replace_file(file, "{");
  EXPECT_EQ(run_right(twice({}, {0, 1}), 900).origin, "vendor");
  EXPECT_THAT(run_right(twice({}, {0, 1}), 900).passed_over,
              ElementsAre(HasSubstr("twice_32.json")));
}

}  // namespace
}  // namespace hone::runtime
