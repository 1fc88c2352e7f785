#include "tests/kernels/own_kernel.hpp"

#include "base/error.hpp"
#include "family/family_reader.hpp"

namespace hone::test {

const OpenDevice& first_device() {
  // Never released, since the driver may be gone by the time that statics are.
  static const auto* const device = new OpenDevice(query_devices().at(0));
  return *device;
}

void OwnKernel::write(const std::string& name, const std::string& content) const {
  replace_file(folder_ / name, content);
}

void OwnKernel::describe(const std::string& source, const std::string& keys) {
  checker_.reset();
  write("k.cl", source);
  write("family.json", R"({"name": "own", "sources": ["k.cl"], )" + keys + "}");
  const Family family = read_family(folder_ / "family.json");
  workload_ = assemble_workload(family, "own", family.precisions[0]);
  workload_.device = device_.info.facts();
}

std::string OwnKernel::outcome(const NamedValues& values) {
  const Configuration candidate = workload_.family.configuration_from(values);
  const NamedValues& sizes = workload_.family.sizes;
  try {
    if (!checker_) checker_.emplace(device_, workload_, sizes, false);
    RunPlan plan = checker_->plan(candidate);
    const Program program =
        compile(device_, workload_.candidate_text(candidate, sizes), workload_.build_options);
    if (program.handle() == nullptr) throw Rejection{Status::kCompileError, program.log};
    Buffers& buffers = checker_->buffers();
    const auto runner = make_kernel_runner(device_, workload_, buffers, program, std::move(plan));
    Program reference;
    Supervisor supervisor({[](const std::string& /*line*/) {}, [] { return std::string(); }});
    checker_->compute(candidate, reference, supervisor);
    buffers.restore_all(candidate);
    runner->run_first([](Step) {});
    if (const auto overrun = buffers.find_overrun())
      throw Rejection{Status::kOutOfBounds, *overrun};
    auto fault = checker_->find_changed_input(Checker::Extent::kWhole);
    if (!fault) fault = checker_->compare(candidate, buffers.read_outputs());
    if (fault) throw Rejection{*fault};
    return "ok";
  } catch (const Rejection& rejection) {
    return fmt::format("{}: {}", name_of(rejection.status), rejection.detail);
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace hone::test
