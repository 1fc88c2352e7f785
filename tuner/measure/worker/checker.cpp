#include "tuner/measure/worker/checker.hpp"

#include <fstream>
#include <thread>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/os/file.hpp"
#include "base/text.hpp"

namespace hone {

Checker::Checker(const OpenDevice& device, const Workload& workload, NamedValues sizes, bool shares)
    : device_(device),
      workload_(workload),
      sizes_(std::move(sizes)),
      shares_(shares && !workload.scratch.empty()),
      buffers_(device, workload, sizes_) {}

RunPlan Checker::reference_plan(const Configuration& candidate) const {
  const Family& family = workload_.family;
  return plan_run(family, family.reference.procedure, candidate, workload_.problem(sizes_));
}

std::filesystem::path Checker::shared_file(const std::string& key) const {
  return std::filesystem::path(workload_.scratch) / fingerprint(to_text(sizes_) + key);
}

bool Checker::is_known(const std::string& key) {
  if (!expected_.contains(key) && shares_ && std::filesystem::exists(shared_file(key))) {
    const Buffers::Output last = buffers_.outputs().back();
    std::string bytes = read_file(shared_file(key), last.offset + last.size);
    if (bytes.size() == last.offset + last.size) accept(key, std::move(bytes));
  }
  return expected_.contains(key);
}

void Checker::accept(const std::string& key, std::string bytes) {
  const Family& family = workload_.family;
  const Problem problem = workload_.problem(sizes_);
  // The built-in kernels only store in half precision; others may also sum in it.
  const bool sums_in_single =
      workload_.precision == Precision::kHalf &&
      (workload_.kernel_set == kBuiltinSet || !device_.info.computes_in(Precision::kHalf));
  std::vector<Tolerance> tolerances;
  for (const Buffers::Output& output : buffers_.outputs()) {
    const auto tolerance =
        output.spec->integers_below
            ? Tolerance()
            : tolerance_for(std::span(bytes).subspan(output.offset, output.size),
                            workload_.precision,
                            sums_in_single ? Precision::kSingle : workload_.precision,
                            evaluate_constant(family, family.reference.reduction_length, problem),
                            evaluate_constant(family, family.reference.longest_sum, problem));
    if (!tolerance)
      throw Error("the reference's {} is not finite at {}", output.spec->name, to_text(sizes_));
    tolerances.push_back(*tolerance);
  }
  expected_[key] = {std::move(bytes), std::move(tolerances)};
}

bool Checker::has_reference(const Configuration& candidate) {
  return is_known(plan_fingerprint(reference_plan(candidate)));
}

void Checker::prepare(const Configuration& candidate, Program& program) {
  // Kept in bounds, for a reference that takes many parameters.
  if (expected_.size() > 128) expected_.clear();
  if (has_reference(candidate) || program.handle() != nullptr) return;
  program = compile(device_, workload_.reference_source, "");
  if (program.handle() == nullptr) throw Error("the reference does not compile:\n{}", program.log);
}

void Checker::compute(const Configuration& candidate, const Program& program) {
  const RunPlan plan = reference_plan(candidate);
  const std::string key = plan_fingerprint(plan);
  if (is_known(key)) return;
  // Workers on a CPU get here together, and one of them is enough.
  std::optional<os::FileLock> lock;
  if (shares_) lock.emplace(shared_file(key) += ".lock");
  while (lock && !lock->try_lock()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  if (is_known(key)) return;

  buffers_.restore_all();
  const std::string before = buffers_.read_outputs();
  try {
    run_in_short_launches(device_, workload_, buffers_, program, plan);
  } catch (const Rejection& rejection) {
    throw Error("the reference cannot run: {}", rejection.detail);
  }
  if (const auto overrun = buffers_.find_overrun())
    throw Error("the reference is wrong: {}", *overrun);
  const std::string& after = buffers_.read_outputs();
  if (after == before) throw Error("the reference changes no output, so it would check nothing");
  accept(key, after);
  if (!shares_) return;
  // If this fails, the others only have to compute it themselves.
  const std::filesystem::path unfinished = shared_file(key) += ".new";
  std::error_code ignored;
  if (std::ofstream(unfinished, std::ios::binary) << after << std::flush) {
    std::filesystem::rename(unfinished, shared_file(key), ignored);
  }
  std::filesystem::remove(unfinished, ignored);
}

std::optional<Rejection> Checker::compare(const Configuration& candidate,
                                          const std::string& actual) const {
  const Expected& expected = expected_.at(plan_fingerprint(reference_plan(candidate)));

  std::size_t index = 0;
  for (const Buffers::Output& output : buffers_.outputs()) {
    const auto got = std::span(actual).subspan(output.offset, output.size);
    const auto wanted = std::span(expected.bytes).subspan(output.offset, output.size);
    const Tolerance& tolerance = expected.tolerances[index++];
    const auto wrong = output.spec->integers_below
                           ? compare_integers(got, wanted)
                           : compare_numbers(got, wanted, workload_.precision, tolerance);
    if (wrong)
      return Rejection{Status::kWrongResult, fmt::format("in {}, {}", output.spec->name, *wrong)};
  }
  return std::nullopt;
}

}  // namespace hone
