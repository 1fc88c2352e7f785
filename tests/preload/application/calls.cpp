// An application of CLBlast. Each word of its command line is a call, whose outcome it prints.
#include <clblast.h>
#include <clblast_c.h>
#include <dlfcn.h>

#include <csignal>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

namespace {

using Numbers = std::vector<float>;
constexpr size_t kM = 5;
constexpr size_t kN = 3;
constexpr size_t kK = 4;
constexpr size_t kStride = 32;

class Calls {
 public:
  Calls() {
    cl_platform_id platform = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr);
    context_ = clCreateContext(nullptr, 1, &device_, nullptr, nullptr, nullptr);
  }

  // Prints the status and a checksum of c, which is exact since all numbers are small and whole.
  void make(const std::string& word) const {
    cl_command_queue queue = clCreateCommandQueue(context_, device_, 0, nullptr);
    Numbers numbers(3 * kStride);
    for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<float>(i * i % 7);
    const size_t bytes = numbers.size() * sizeof(float);
    cl_mem in = clCreateBuffer(context_, CL_MEM_COPY_HOST_PTR, bytes, numbers.data(), nullptr);
    cl_mem c = clCreateBuffer(context_, CL_MEM_COPY_HOST_PTR, bytes, numbers.data(), nullptr);
    cl_event event = nullptr;
    const int status = call(word, in, c, &queue, &event);
    const bool has_event = event != nullptr && clWaitForEvents(1, &event) == CL_SUCCESS;
    clEnqueueReadBuffer(queue, c, CL_TRUE, 0, bytes, numbers.data(), 0, nullptr, nullptr);
    double sum = 0;
    for (size_t i = 0; i < numbers.size(); ++i) sum += numbers[i] * static_cast<double>(i + 1);
    std::printf("%s: status %d, event %d, sum %.0f\n", word.c_str(), status, has_event, sum);
    std::fflush(stdout);
  }

  void print_row() const {
    std::unordered_map<std::string, size_t> row;
    clblast::RetrieveParameters(device_, "Xaxpy", clblast::Precision::kSingle, row);
    std::printf("WGS=%zu\n", row["WGS"]);
  }

  void set_row() const {
    clblast::OverrideParameters(device_, "Xaxpy", clblast::Precision::kSingle,
                                {{"VW", 1}, {"WGS", 3}, {"WPT", 1}});
  }

 private:
  static int call(const std::string& word, cl_mem in, cl_mem c, cl_command_queue* queue,
                  cl_event* event) {
    const CLBlastLayout columns = CLBlastLayoutColMajor;
    const CLBlastTranspose no = CLBlastTransposeNo;
    if (word == "row-major") {
      return static_cast<int>(clblast::Gemm<float>(
          clblast::Layout::kRowMajor, clblast::Transpose::kConjugate, clblast::Transpose::kNo, kM,
          kN, kK, 2, in, 1, kM + 2, in, 2, kN, 3, c, 3, kN, queue, event));
    }
    if (word == "strided") {
      return CLBlastSgemmStridedBatched(columns, no, no, kM, kN, kK, 2, in, 0, kM, kStride, in, 1,
                                        kK, 0, 3, c, 0, kM, kStride, 3, queue, event);
    }
    if (word == "listed" || word == "uneven") {
      const std::vector<size_t> at = {0, kStride, 2 * kStride - (word == "uneven" ? 1 : 0)};
      const Numbers scalars(3, 2);
      return CLBlastSgemmBatched(columns, no, no, kM, kN, kK, scalars.data(), in, at.data(), kM, in,
                                 at.data(), kK, scalars.data(), c, at.data(), kM, 3, queue, event);
    }
    if (word == "in-place" || word == "same-buffer") {
      return CLBlastSgemm(columns, no, no, kM, kN, kK, 2, c, word == "in-place" ? 0 : kStride, kM,
                          in, 0, kK, 3, c, 0, kM, queue, event);
    }
    if (word == "axpy") return CLBlastSaxpy(kM, 2, in, 0, 1, c, 0, 1, queue, event);
    auto* gemm = &CLBlastSgemm;
    if (word == "dlsym") {
      gemm = reinterpret_cast<decltype(gemm)>(
          dlsym(dlopen("libclblast.so.1", RTLD_NOW), "CLBlastSgemm"));
    }
    const size_t m = word == "empty" ? 0 : word == "other-size" ? kM - 1 : kM;
    return gemm(columns, no, no, m, kN, kK, 2, in, 0, word == "short-lda" ? m - 1 : m,
                word == "no-buffer" ? nullptr : in, 0, kK, 3, c, word == "past-end" ? 90 : 0, m,
                queue, event);
  }

  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
};

}  // namespace

extern "C" int make_calls(int argc, char** argv) {
  const Calls calls;
  for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
    if (word == "die") {
      std::raise(SIGKILL);
    } else if (word == "print-row") {
      calls.print_row();
    } else if (word == "set-row") {
      calls.set_row();
    } else if (word == "threads") {
      std::vector<std::thread> threads(4);
      for (std::thread& thread : threads) thread = std::thread([&] { calls.make("plain"); });
      for (std::thread& thread : threads) thread.join();
    } else {
      calls.make(word);
    }
  }
  return 0;
}

int main(int argc, char** argv) {
  return make_calls(argc, argv);
}
