#include "tests/kernels/trial.hpp"

#include "base/error.hpp"
#include "family/data/comparison.hpp"
#include "family/family_reader.hpp"
#include "tests/kernels/own_kernel.hpp"
#include "tuner/clblast/clblast_provider.hpp"
#include "tuner/measure/device_rules.hpp"
#include "tuner/measure/worker/runner.hpp"

namespace hone::test {
namespace {

Workload workload_of(const std::string& name, Precision precision, const NamedValues& values,
                     const std::string& kernel_set) {
  const Family& family = *find_builtin_family(name);
  const auto checkout =
      make_clblast_provider({clblast_checkout().value_or(""), {}}, {}, {"loaded", ""});
  Workload workload = kernel_set == checkout->set()
                          ? checkout->workload(family, precision, first_device().info)
                          : assemble_workload(family, kernel_set, precision);
  workload.device = first_device().info.facts();
  for (const auto& borrowing : workload.family.borrows) {
    const Family& lender = *find_builtin_family(borrowing.first);
    workload.borrowed.merge(
        name_values(lender.parameter_names(), lender.configuration_from(values)));
  }
  return workload;
}

NamedValues sizes_from(const Family& family, const NamedValues& values) {
  NamedValues sizes = family.sizes;
  for (auto& [name, size] : sizes) {
    if (values.contains(name)) size = values.at(name);
  }
  return sizes;
}

}  // namespace

Trial::Trial(const std::string& family, Precision precision, const NamedValues& values,
             const std::string& kernel_set)
    : workload_(workload_of(family, precision, values, kernel_set)),
      configuration_(workload_.family.configuration_from(values)),
      problem_(workload_.problem(sizes_from(workload_.family, values))),
      buffers_(first_device(), workload_, problem_.sizes) {
  for (const Rule& rule : device_rules(workload_, problem_.sizes, first_device().info)) {
    if (!rule.holds(configuration_)) throw Error("not allowed: {}", rule.description);
  }
  buffers_.restore_all(configuration_);
}

BufferArgument Trial::buffer(const std::string& name) const {
  std::size_t index = 0;
  while (workload_.family.buffers.at(index).name != name) ++index;
  return {index};
}

Numbers Trial::read(const std::string& name) const {
  const std::size_t index = buffer(name).index;
  const std::size_t bytes = buffer_bytes(workload_.family, configuration_, problem_)[index];
  std::vector<double> parts(bytes / sizeof(double));
  first_device().queue.enqueueReadBuffer(buffers_[index], CL_TRUE, 0, bytes, parts.data());
  const bool pairs = is_complex(problem_.precision);
  Numbers numbers;
  for (std::size_t i = 0; i < parts.size(); i += pairs ? 2 : 1) {
    numbers.emplace_back(parts[i], pairs ? parts[i + 1] : 0);
  }
  return numbers;
}

Number Trial::scalar(const std::string& name) const {
  const Number value = workload_.family.scalars.at(name);
  return is_complex(problem_.precision) ? value : value.real();
}

RunPlan Trial::plan(const Procedure& procedure) const {
  return plan_run(workload_.family, procedure, configuration_, problem_);
}

void Trial::run(const std::string& source, const RunPlan& launches) {
  const Program program = compile(first_device(), source, "-cl-std=CL1.1");
  if (program.handle() == nullptr) throw Error("{}", program.log);
  make_kernel_runner(first_device(), workload_, buffers_, program, launches)->run(1);
}

void Trial::run_reference() {
  run(workload_.reference_source, plan(workload_.family.reference.procedure));
}

void Trial::run_kernels(const RunPlan& launches) {
  run(workload_.candidate_text(configuration_, problem_.sizes), launches);
}

void Trial::launch(std::size_t index, std::vector<PlannedArgument> arguments,
                   std::vector<std::size_t> global) {
  PlannedLaunch planned = plan(workload_.set().procedure).at(index);
  planned.arguments = std::move(arguments);
  if (!global.empty()) planned.global = std::move(global);
  run_kernels({planned});
}

std::optional<std::string> Trial::find_fault() {
  run_reference();
  const std::string expected = buffers_.read_outputs();
  buffers_.restore_all(configuration_);
  if (buffers_.read_outputs() == expected) return "the reference changed nothing";
  run_kernels(plan(workload_.set().procedure));
  if (auto overrun = buffers_.find_overrun()) return overrun;

  const ElementType type = ElementType::of(problem_.precision);
  const Survey found = survey(expected, type);
  if (found.infinite + found.not_a_number > 0) return "the reference's output is not finite";
  return compare_elements(buffers_.read_outputs(), expected, type,
                          tolerance_for(found, type, buffers_.summation(type)));
}

testing::AssertionResult agree(const Numbers& actual, const Numbers& expected) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (std::abs(actual[i] - expected[i]) < 1e-11) continue;
    return testing::AssertionFailure()
           << "element " << i << " is " << actual[i] << ", not " << expected[i];
  }
  return testing::AssertionSuccess();
}

}  // namespace hone::test
