// What only a process of its own, or a driver that misbehaves, can show.
#include <dlfcn.h>

#include <CL/opencl.hpp>

#include "runtime/programs.hpp"
#include "tests/faulty_driver/faulty_driver.hpp"

namespace {

// While it is set, every source gives this built program, which spares a test the compiling.
cl_program only_program = nullptr;

template <auto* Own>
auto* loaders(const char* name) {
  return reinterpret_cast<decltype(Own)>(dlsym(RTLD_NEXT, name));
}

}  // namespace

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings,
                                     const size_t* lengths, cl_int* errcode_ret) {
  if (only_program != nullptr && clRetainProgram(only_program) == CL_SUCCESS) return only_program;
  return loaders<clCreateProgramWithSource>(__func__)(context, count, strings, lengths,
                                                      errcode_ret);
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id* device_list,
                      const char* options, void (*pfn_notify)(cl_program, void*), void* user_data) {
  if (program == only_program) return CL_SUCCESS;
  return loaders<clBuildProgram>(__func__)(program, num_devices, device_list, options, pfn_notify,
                                           user_data);
}

namespace hone::test {
namespace {

Outcome run_application(FaultyDriver& driver, const std::string& calls) {
  driver.make_cheap();
  auto environment = driver.environment();
  // Freed memory is overwritten, so reading it does not go unnoticed.
  environment.insert({{"HONE_CACHE_DIR", ""}, {"MALLOC_PERTURB_", "165"}});
  return run({program("runtime_application"), calls}, environment);
}

TEST(RuntimeApplication, MayMakeAKernelWhileItExits) {
  FaultyDriver driver;
  const Outcome outcome = run_application(driver, "1");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "00");
}

TEST(RuntimeApplication, GetsItsRowBackAfterALackOfMemory) {
  FaultyDriver driver;
  driver.add({.fault = Fault::kError, .value = CL_MEM_OBJECT_ALLOCATION_FAILURE, .times = 1});
  EXPECT_EQ(run_application(driver, "3").out, "1000");
}

TEST(RuntimeApplication, LetsGoOfOldPrograms) {
  const cl::Context context(CL_DEVICE_TYPE_ALL);
  const cl::Program program(context, "kernel void k(global float* y) {}");
  program.build();
  const cl::Buffer y(context, CL_MEM_READ_WRITE, sizeof(float));
  const char* description = R"({"name": "own", "sources": ["k.cl"], "precisions": [32],
    "parameters": {"P": [0]}, "sizes": {"n": 2}, "defines": {"N": "n"},
    "buffers": {"y": {"elements": 1, "role": "output"}},
    "launches": [{"kernel": "k", "global": [1], "arguments": ["y"]}]})";
  only_program = program();
  {
    const runtime::Kernel kernel(cl::CommandQueue(context)(),
                                 {{}, {{"own/family.json", description}, {"own/k.cl", ""}}}, "own",
                                 Precision::kSingle, {.cache_folder = ""});
    for (std::size_t n = 1; n <= 1000; ++n) kernel.prepare({{"n", n}, {"y", y()}});
    // A program's kernel holds it as well.
    EXPECT_THAT(program.getInfo<CL_PROGRAM_REFERENCE_COUNT>(),
                testing::AllOf(testing::Gt(runtime::kMostPrograms),
                               testing::Le(2 * runtime::kMostPrograms + 1)));
  }
  only_program = nullptr;
  runtime::release_programs();
  EXPECT_EQ(program.getInfo<CL_PROGRAM_REFERENCE_COUNT>(), 1U);
}

}  // namespace
}  // namespace hone::test
