#include "tuner/measure/worker/checker.hpp"

#include <fstream>
#include <thread>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/os/file.hpp"
#include "base/text.hpp"
#include "family/data/contents.hpp"
#include "family/data/data_file.hpp"
#include "tuner/measure/device_rules.hpp"

namespace hone {
namespace {

constexpr std::size_t kInputStartBytes = 32768;

// The usual cause is an input that the kernel was not written for.
std::string advice_on_inputs(const Family& family) {
  std::vector<std::string> names;
  for (const BufferSpec& spec : family.buffers) {
    if (spec.fill.kind == Fill::Kind::kRandom && spec.role == BufferSpec::Role::kInput) {
      names.push_back(spec.name);
    }
  }
  if (names.empty()) return "";
  return fmt::format(
      R"(. By default inputs ({}) are random numbers of either sign, which may not suit a root, a logarithm or a division; give them a "fill", such as {{"from": 1, "to": 2}})",
      join(names, ", "));
}

}  // namespace

Checker::Checker(const OpenDevice& device, const Workload& workload, NamedValues sizes, bool shares)
    : device_(device),
      workload_(workload),
      sizes_(std::move(sizes)),
      shares_(shares && !workload.scratch.empty()),
      buffers_(device, workload, sizes_),
      stand_in_(stand_in_for_reference(workload, sizes_, device.info)),
      changed_by_reference_(workload.family.buffers.size(), 0) {
  if (!stand_in_) return;
  reference_name_ =
      fmt::format("the default configuration ({}), which serves as the reference,",
                  to_text(name_values(workload.family.parameter_names(), *stand_in_)));
}

RunPlan Checker::plan(const Configuration& candidate) const {
  const Family& family = workload_.family;
  const Problem problem = workload_.problem(sizes_);
  try {
    if (const auto why = why_too_large(workload_, candidate, sizes_, device_.info)) {
      throw Rejection{Status::kDeviceLimit, *why};
    }
    buffers_.outputs(candidate);
    buffers_.contents_key(candidate);
    if (!stand_in_) key_of(candidate);
    return plan_run(family, workload_.set().procedure, candidate, problem);
  } catch (const Error& error) {
    throw Rejection{Status::kLaunchError, error.what()};
  }
}

Configuration Checker::reference_values(const Configuration& candidate) const {
  return stand_in_ ? *stand_in_ : candidate;
}

// Empty if the description states every answer.
RunPlan Checker::reference_plan(const Configuration& candidate) const {
  const Family& family = workload_.family;
  const Procedure& procedure = stand_in_ ? workload_.set().procedure : family.reference.procedure;
  if (procedure.launches.empty()) return {};
  return plan_run(family, procedure, reference_values(candidate), workload_.problem(sizes_));
}

// Equal for candidates that have the same right answer.
std::string Checker::key_of(const Configuration& candidate) const {
  const Configuration values = reference_values(candidate);
  std::string key = plan_fingerprint(reference_plan(candidate));
  for (const std::int64_t value : buffers_.contents_key(values)) key += fmt::format(" {}", value);
  for (const std::size_t i : workload_.family.reference.shared_parameters)
    key += fmt::format(" {}", values[i]);
  for (const Buffers::Output& output : buffers_.outputs(values)) {
    key += fmt::format(" {}+{}", output.start, output.size);
    const std::optional<Fill>& stated = workload_.family.buffers[output.index].expected;
    if (!stated || !workload_.family.varies(stated->each)) continue;
    for (const std::int64_t value : values) key += fmt::format(" {}", value);
  }
  return key;
}

std::filesystem::path Checker::shared_file(const std::string& key) const {
  return std::filesystem::path(workload_.scratch) / fingerprint(to_text(sizes_) + key);
}

bool Checker::has_reference(const Configuration& candidate) {
  const std::string key = key_of(candidate);
  if (!expected_.contains(key) && shares_ && std::filesystem::exists(shared_file(key))) {
    const Buffers::Output last = buffers_.outputs(reference_values(candidate)).back();
    const std::size_t size = last.offset + last.size;
    std::string answer = read_file(shared_file(key), size + changed_by_reference_.size());
    if (answer.size() != size + changed_by_reference_.size()) return false;
    changed_by_reference_ = answer.substr(size);
    answer.resize(size);
    accept(candidate, std::move(answer));
  }
  return expected_.contains(key);
}

Tolerance Checker::tolerance_of(const BufferSpec& spec, std::span<const char> expected) {
  const ElementType type = spec.type_in(workload_.precision);
  const Survey found = survey(expected, type);
  const std::string source = spec.expected ? "what is expected" : reference_name_;
  const std::string at = sizes_.empty() ? "" : " at " + to_text(sizes_);
  const std::string advice = spec.expected ? "" : advice_on_inputs(workload_.family);
  // A recorded output may hold NaN where the program never wrote.
  if (found.not_a_number > 0 && (!spec.expected || found.not_a_number == found.count)) {
    throw Error("{} is not finite in {}{}: {} of {} values are NaN, the first in element {}{}",
                source, spec.name, at, found.not_a_number, found.count, found.first_not_a_number,
                advice);
  }
  if (found.infinite > 0 && found.infinite == found.count) {
    throw Error(
        "{} is not finite in {}{}: every value is infinite, so it overflows {} or divides by "
        "zero{}",
        source, spec.name, at, type.name(), advice);
  }
  const Tolerance tolerance =
      spec.tolerance.value_or(tolerance_for(found, type, buffers_.summation(type)));
  if (passes_when_scaled(found, tolerance, 0)) {
    notes_.insert(
        fmt::format("the check of {}{} is weak: all zeros would pass, since {}", spec.name, at,
                    found.largest == 0 ? "that is the right answer" : "the tolerance is so loose"));
  } else if (found.largest > 0 && passes_when_scaled(found, tolerance, 0.9)) {
    notes_.insert(fmt::format(
        "the check of {}{} is weak: its tolerance would pass an answer that is 10% too small",
        spec.name, at));
  }
  return tolerance;
}

void Checker::accept(const Configuration& candidate, std::string answer) {
  Expected expected{std::move(answer), buffers_.outputs(reference_values(candidate)), {}};
  for (const Buffers::Output& output : expected.outputs) {
    expected.tolerances.push_back(
        tolerance_of(workload_.family.buffers[output.index],
                     std::span(expected.bytes).subspan(output.offset, output.size)));
  }
  expected_[key_of(candidate)] = std::move(expected);
}

void Checker::prepare(const Configuration& candidate, Program& program) {
  // Kept in bounds, for a reference that takes many parameters.
  if (expected_.size() > 128) expected_.clear();
  if (has_reference(candidate)) return;
  compile_reference(candidate, program);
  buffers_.make_room_to_read(reference_values(candidate));
}

void Checker::compile_reference(const Configuration& candidate, Program& program) const {
  if (reference_plan(candidate).empty()) return;
  const std::string text =
      stand_in_ ? workload_.candidate_text(*stand_in_, sizes_)
                : workload_.helper_text(workload_.family.reference, candidate, sizes_);
  if (program.handle() != nullptr && program.source_hash == fingerprint(text)) return;
  program = compile(
      device_, text,
      stand_in_ ? workload_.build_options : workload_.helper_options(workload_.family.reference));
  if (program.handle() == nullptr)
    throw Error("{} does not compile:\n{}", reference_name_, program.log);
}

void Checker::run_reference(const Configuration& candidate, const Program& program) {
  buffers_.restore_all(reference_values(candidate));
  const RunPlan plan = reference_plan(candidate);
  if (plan.empty()) return;
  try {
    // A kernel that was written to be tuned may rely on the shape of its launch.
    if (stand_in_) {
      make_kernel_runner(device_, workload_, buffers_, program, plan)->run_first([](Step) {});
    } else {
      run_in_short_launches(device_, workload_, buffers_, program, plan);
    }
  } catch (const Rejection& rejection) {
    throw Error("{} cannot run: {}", reference_name_, rejection.detail);
  }
  if (const auto overrun = buffers_.find_overrun())
    throw Error("{} is wrong: {}", reference_name_, *overrun);
  // The built-in references change no input, so they are spared the reading.
  if (!workload_.family.file.empty()) {
    for (const std::size_t i : buffers_.changed_inputs(SIZE_MAX)) changed_by_reference_[i] = 1;
  }
  if (!buffers_.has_changed_output())
    throw Error("{} changes no output, so it would check nothing", reference_name_);
}

void Checker::put_stated_answers(const Configuration& candidate, std::string& bytes) const {
  const Family& family = workload_.family;
  const std::vector<std::int64_t> variables =
      family.bind(reference_values(candidate), workload_.problem(sizes_));
  for (const Buffers::Output& output : buffers_.outputs(reference_values(candidate))) {
    const BufferSpec& spec = family.buffers[output.index];
    if (!spec.expected) continue;
    std::string part;
    // A file may hold the compared part alone.
    if (spec.expected->kind == Fill::Kind::kFile) {
      part = read_data_file(family.file.parent_path() / spec.expected->file,
                            spec.type_in(workload_.precision));
    }
    if (part.size() != output.size) {
      std::string whole(bytes_of(spec, workload_.precision, variables), '\0');
      fill_buffer(whole, family, spec, *spec.expected, workload_.precision, variables, 0);
      part = whole.substr(output.start, output.size);
    }
    bytes.replace(output.offset, output.size, part);
  }
}

void Checker::compute(const Configuration& candidate, Program& program, Supervisor& supervisor) {
  if (has_reference(candidate)) return;
  const std::filesystem::path file = shared_file(key_of(candidate));
  // Workers on a CPU get here together, and one of them is enough.
  std::optional<os::FileLock> lock;
  if (shares_) lock.emplace(std::filesystem::path(file) += ".lock");
  while (lock && !lock->try_lock()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  if (has_reference(candidate)) return;

  compile_reference(candidate, program);
  run_reference(candidate, program);
  supervisor.only_copy();
  const std::string& outputs = buffers_.read_outputs();
  supervisor.release();
  std::string answer = outputs;
  put_stated_answers(candidate, answer);
  accept(candidate, std::move(answer));
  if (!shares_) return;
  // If this fails, the others only have to compute it themselves.
  const std::filesystem::path unfinished = std::filesystem::path(file) += ".new";
  std::error_code ignored;
  if (std::ofstream(unfinished, std::ios::binary)
      << expected_.at(key_of(candidate)).bytes << changed_by_reference_ << std::flush) {
    std::filesystem::rename(unfinished, file, ignored);
  }
  std::filesystem::remove(unfinished, ignored);
}

std::optional<Rejection> Checker::compare(const Configuration& candidate,
                                          const std::string& actual) const {
  const Expected& expected = expected_.at(key_of(candidate));
  const std::vector<Buffers::Output> outputs = buffers_.outputs(candidate);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Buffers::Output& output = outputs[i];
    const BufferSpec& spec = workload_.family.buffers[output.index];
    const ElementType type = spec.type_in(workload_.precision);
    if (output.size != expected.outputs[i].size) {
      return Rejection{Status::kWrongResult,
                       fmt::format("{} has {} elements to compare, and {} has {}", spec.name,
                                   output.size / type.bytes(), reference_name_,
                                   expected.outputs[i].size / type.bytes())};
    }
    // Equal bytes are much quicker to see.
    if (actual.compare(output.offset, output.size, expected.bytes, output.offset, output.size) == 0)
      continue;
    const auto wrong =
        compare_elements(std::span(actual).subspan(output.offset, output.size),
                         std::span(expected.bytes).subspan(output.offset, output.size), type,
                         expected.tolerances[i], output.start / type.bytes());
    if (wrong) return Rejection{Status::kWrongResult, fmt::format("in {}, {}", spec.name, *wrong)};
  }
  return std::nullopt;
}

std::optional<Rejection> Checker::find_changed_input(Extent extent) const {
  const std::size_t most_bytes = extent == Extent::kStart ? kInputStartBytes : SIZE_MAX;
  for (const std::size_t i : buffers_.changed_inputs(most_bytes)) {
    if (changed_by_reference_[i] != 0) continue;
    return Rejection{
        Status::kWrongResult,
        fmt::format(
            "it changed the input {}; a buffer that a kernel may overwrite has the role 'scratch'",
            workload_.family.buffers[i].name)};
  }
  return std::nullopt;
}

}  // namespace hone
