#include "tuner/clblast/library_runner.hpp"

#include "base/error.hpp"
#include "base/stopwatch.hpp"
#include "tuner/clblast/call_timing.hpp"
#include "tuner/clblast/routines/routine_check.hpp"
#include "tuner/clblast/routines/shared_rows.hpp"

namespace hone {
namespace {

class LibraryRunner : public Runner {
 public:
  LibraryRunner(const OpenDevice& device, const Workload& workload, const Buffers& buffers,
                Library& library, const Configuration& candidate, RunPlan plan)
      : device_(device),
        workload_(workload),
        buffers_(buffers),
        library_(library),
        plan_(std::move(plan)) {
    // TRSV never launches GEMV's fast kernels, but the library compiles them. With the same rows in
    // every worker, whatever it has verified before, the driver's cache spares the others that.
    for (const blas::SharedRow& shared : blas::shared_rows()) {
      if (is_trsv() && shared.family.starts_with("xgemv_fast"))
        rows_[shared.family] = shared.plain_row;
    }
    for (const auto& lender : workload.family.borrows) rows_[lender.first] = workload.borrowed;
    rows_[workload.family.name] = name_values(workload.family.parameter_names(), candidate);
    compile_ahead();
  }

  RunTime run_first(const Announce& announce) override {
    announce(Step::kCompile);
    run(1);
    // The driver may still have been compiling, so it says nothing about the candidate.
    return {};
  }

  std::vector<RunTime> run(std::size_t count) override {
    std::vector<RunTime> times(count);
    try {
      // Another finalist's rows may be in force.
      apply_rows();
      for (RunTime& time : times) {
        const Stopwatch running;
        for (const PlannedLaunch& launch : plan_) call(launch, false);
        device_.queue.finish();
        time.ms = running.seconds() * 1e3;
      }
    } catch (const Error& error) {
      throw Rejection{Status::kLaunchError, error.what()};
    }
    return times;
  }

 private:
  bool is_trsv() const { return plan_.at(0).kernel == "trsv"; }

  void apply_rows() const {
    for (const auto& [family, row] : rows_) {
      library_.override_parameters(device_.device(), family, workload_.precision, row);
    }
  }

  // The library compiles a routine before it looks at the sizes. So an empty call, which it
  // refuses, does the compiling without a launch, and needs no turn on the device.
  void compile_ahead() const {
    try {
      apply_rows();
      // TRSV calls GEMV, which is a program of its own.
      if (is_trsv()) library_.compile_gemv(device_.queue(), workload_.precision);
      call(plan_.at(0), true);
    } catch (const Error&) {
      // If more is wrong than the sizes, the first run will say so.
    }
  }

  void call(const PlannedLaunch& launch, bool empty) const {
    const auto size = [&](std::size_t i) {
      return empty ? 0 : static_cast<std::size_t>(std::get<std::int32_t>(launch.arguments.at(i)));
    };
    const auto scalar = [&](std::size_t i) {
      return std::get<std::complex<double>>(launch.arguments.at(i));
    };
    const auto buffer = [&](std::size_t i) {
      return buffers_[std::get<BufferArgument>(launch.arguments.at(i)).index]();
    };
    if (launch.kernel == "gemm") {
      library_.gemm(device_.queue(), workload_.precision, size(0), size(1), size(2), scalar(3),
                    buffer(4), buffer(5), scalar(6), buffer(7));
    } else if (launch.kernel == "trsv") {
      library_.trsv(device_.queue(), workload_.precision, size(0), buffer(1), buffer(2));
    } else {
      throw Error("the library routine {} is neither gemm nor trsv", launch.kernel);
    }
  }

  const OpenDevice& device_;
  const Workload& workload_;
  const Buffers& buffers_;
  Library& library_;
  RunPlan plan_;
  std::map<std::string, NamedValues> rows_;
};

class ClblastLibrary : public RowLibrary {
 public:
  std::string load(const std::string& file) override { return opened(file).name(); }

  std::unique_ptr<Runner> make_runner(const OpenDevice& device, const Workload& workload,
                                      const Buffers& buffers, const Configuration& row,
                                      RunPlan plan) override {
    return std::make_unique<LibraryRunner>(device, workload, buffers, opened(workload.library), row,
                                           std::move(plan));
  }

  std::vector<std::string> verify(const OpenDevice& device, const Workload& workload,
                                  const Configuration& row, const std::string& routine,
                                  const std::function<void()>& before_each_call) override {
    return check_routine(opened(workload.library), device.queue(), workload.precision, routine,
                         workload.family.name, name_values(workload.family.parameter_names(), row),
                         static_cast<std::uint64_t>(workload.seed), before_each_call);
  }

  std::vector<double> time_calls(const OpenDevice& device, const Workload& workload,
                                 const Configuration& row, const VerifyRequest& request,
                                 Supervisor& supervisor) override {
    try {
      return time_products(opened(workload.library), device, workload, row, request, supervisor);
    } catch (const Error& error) {
      // An Error would end the task, while this costs only the comparison at these sizes.
      throw std::runtime_error(error.what());
    }
  }

 private:
  Library& opened(const std::string& file) {
    if (!library_) library_.emplace(file);
    return *library_;
  }

  std::optional<Library> library_;
};

}  // namespace

std::unique_ptr<RowLibrary> make_clblast_library() {
  return std::make_unique<ClblastLibrary>();
}

}  // namespace hone
