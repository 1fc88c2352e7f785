#include "tuner/measure/worker/buffers.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/random.hpp"
#include "family/data/contents.hpp"
#include "family/run_plan.hpp"
#include "tuner/measure/worker/runner.hpp"

namespace hone {
namespace {

// Beyond this, rounding in half precision could hide an error of 5%.
constexpr std::int64_t kLongestRoundedSum = 32;

std::set<std::size_t> parameters_shaping(const Family& family, const BufferSpec& spec) {
  std::set<std::size_t> parameters;
  for (const Expression* expression :
       {&spec.elements, &spec.fill.from, &spec.fill.to, &spec.fill.each}) {
    for (const std::size_t variable : expression->variables_used()) {
      if (variable < family.parameters.size()) parameters.insert(variable);
    }
  }
  return parameters;
}

}  // namespace

Buffers::Buffers(const OpenDevice& device, const Workload& workload, const NamedValues& sizes)
    : device_(device), workload_(workload), problem_(workload.problem(sizes)) {
  const Family& family = workload.family;
  const auto sums_long_in_half = [&](const BufferSpec& spec) {
    const Summation sums = summation(spec.type_in(workload.precision));
    return spec.role == BufferSpec::Role::kOutput && !spec.tolerance &&
           sums.arithmetic == Component::kHalf && sums.longest > kLongestRoundedSum;
  };
  // A solver divides, and is exact for no inputs.
  const auto is_solved = [](const BufferSpec& spec) {
    return spec.fill.kind == Fill::Kind::kDiagonallyDominant;
  };
  has_exact_inputs_ = std::ranges::any_of(family.buffers, sums_long_in_half) &&
                      std::ranges::none_of(family.buffers, is_solved);

  const bool has_setup = !family.setup.procedure.launches.empty();
  Random seeds(static_cast<std::uint64_t>(workload.seed));
  for (const BufferSpec& spec : family.buffers) {
    const std::uint64_t seed = seeds_.emplace_back(seeds.next());
    buffers_.emplace_back(device, spec, workload.precision, ~seed);
    std::set<std::size_t> parameters = parameters_shaping(family, spec);
    const bool is_plain_scratch = spec.role == BufferSpec::Role::kScratch && spec.image.empty() &&
                                  spec.fill.kind <= Fill::Kind::kZero;
    // Set-up launches may write to any buffer, and must find it as it was.
    if (!has_setup && parameters.empty()) {
      renewals_.push_back(Renewal::kNever);
      assign(buffers_.size() - 1, family.fallback());
    } else if (!has_setup && is_plain_scratch) {
      renewals_.push_back(Renewal::kByLength);
    } else {
      renewals_.push_back(Renewal::kByKey);
      key_parameters_.merge(parameters);
    }
  }
  key_parameters_.insert(family.setup.shared_parameters.begin(),
                         family.setup.shared_parameters.end());
}

Summation Buffers::summation(ElementType type) const {
  const Family& family = workload_.family;
  // The built-in kernels only store in half precision; others may also sum in it.
  const bool sums_in_single =
      type.component == Component::kHalf &&
      (workload_.kernel_set == kBuiltinSet || !device_.info.computes_in(Precision::kHalf));
  return {sums_in_single ? Component::kFloat : type.component,
          evaluate_constant(family, family.reference.reduction_length, problem_),
          evaluate_constant(family, family.reference.longest_sum, problem_), has_exact_inputs_};
}

Configuration Buffers::contents_key(const Configuration& configuration) const {
  const Family& family = workload_.family;
  Configuration key;
  for (const std::size_t parameter : key_parameters_) key.push_back(configuration[parameter]);
  if (!family.setup.procedure.launches.empty()) {
    key.push_back(text_value(
        plan_fingerprint(plan_run(family, family.setup.procedure, configuration, problem_))));
  }
  return key;
}

void Buffers::assign(std::size_t index, const Configuration& configuration) {
  const Family& family = workload_.family;
  const BufferSpec& spec = family.buffers[index];
  const ElementType type = spec.type_in(workload_.precision);
  const std::vector<std::int64_t> variables = family.bind(configuration, problem_);
  const auto fill = [&](std::span<char> bytes) {
    if (has_exact_inputs_ && spec.fill.kind == Fill::Kind::kRandom && !type.is_integer()) {
      const Summation sums = summation(type);
      fill_exact(bytes, type, std::max(sums.terms, sums.longest), seeds_[index]);
    } else {
      fill_buffer(bytes, family, spec, spec.fill, workload_.precision, variables, seeds_[index]);
    }
  };
  const std::size_t size = bytes_of(spec, workload_.precision, variables);
  if (renewals_[index] == Renewal::kByLength) {
    std::string element(type.bytes(), '\0');
    fill(element);
    return buffers_[index].assign_repeated(size, std::move(element));
  }
  GuardedBuffer::Sides sides = {1, 1, 1};
  for (std::size_t i = 0; i < spec.image.size(); ++i) {
    sides[i] = static_cast<std::size_t>(spec.image[i].evaluate(variables));
  }
  buffers_[index].assign(size, sides, fill);
}

// True if it had to restore every buffer.
bool Buffers::fit(const Configuration& configuration) {
  if (fitted_ == configuration) return false;
  const bool is_first = !fitted_;
  const bool has_new_key = is_first || contents_key(*fitted_) != contents_key(configuration);
  const std::vector<std::size_t> sizes = buffer_bytes(workload_.family, configuration, problem_);
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const bool is_stale = renewals_[i] == Renewal::kByLength
                              ? is_first || sizes[i] != buffers_[i].size()
                              : renewals_[i] == Renewal::kByKey && has_new_key;
    if (is_stale) assign(i, configuration);
    if (is_stale || has_new_key) buffers_[i].restore();
  }
  if (has_new_key) run_setup(configuration);
  fitted_ = configuration;
  return has_new_key;
}

void Buffers::run_setup(const Configuration& configuration) {
  const Family& family = workload_.family;
  if (family.setup.procedure.launches.empty()) return;
  const std::string text = workload_.helper_text(family.setup, configuration, problem_.sizes);
  if (text != setup_text_) {
    const Program program = compile(device_, text, workload_.helper_options(family.setup));
    if (program.handle() == nullptr) throw Error("the set-up does not compile:\n{}", program.log);
    setup_program_ = program.handle;
    setup_text_ = text;
  }
  try {
    make_kernel_runner(device_, workload_, *this, {setup_program_, "", "", 0},
                       plan_run(family, family.setup.procedure, configuration, problem_))
        ->run_first([](Step) {});
  } catch (const Rejection& rejection) {
    throw Error("the set-up cannot run: {}", rejection.detail);
  }
  if (const auto overrun = find_overrun()) throw Error("the set-up is wrong: {}", *overrun);
  for (GuardedBuffer& buffer : buffers_) buffer.keep();
}

bool Buffers::needs_upload() const {
  return std::ranges::any_of(buffers_, &GuardedBuffer::is_still_on_host);
}

void Buffers::upload() {
  for (GuardedBuffer& buffer : buffers_) {
    if (buffer.is_still_on_host()) buffer.restore();
  }
  device_.queue.finish();
}

void Buffers::restore_all(const Configuration& configuration) {
  if (!fit(configuration)) {
    for (GuardedBuffer& buffer : buffers_) buffer.restore();
  }
  device_.queue.finish();
}

void Buffers::restore_outputs(const Configuration& configuration) {
  fit(configuration);
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (workload_.family.buffers[i].role == BufferSpec::Role::kOutput) buffers_[i].restore();
  }
  device_.queue.finish();
}

std::vector<Buffers::Output> Buffers::outputs(const Configuration& configuration) const {
  const std::vector<std::int64_t> variables = workload_.family.bind(configuration, problem_);
  std::vector<Output> found;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const BufferSpec& spec = workload_.family.buffers[i];
    if (spec.role != BufferSpec::Role::kOutput) continue;
    const std::int64_t from = spec.compared_from.evaluate(variables);
    const std::int64_t to = spec.compared_to.evaluate(variables);
    if (from < 0 || from > to || to > spec.elements.evaluate(variables)) {
      spec.compared_to.fail(fmt::format("{} to {} is no part of {} elements", from, to,
                                        spec.elements.evaluate(variables)));
    }
    const std::size_t each = spec.type_in(workload_.precision).bytes();
    found.push_back({i, static_cast<std::size_t>(from) * each,
                     found.empty() ? 0 : found.back().offset + found.back().size,
                     static_cast<std::size_t>(to - from) * each});
  }
  return found;
}

void Buffers::make_room_to_read(const Configuration& configuration) {
  const Output last = outputs(configuration).back();
  read_back_.resize(last.offset + last.size);
}

const std::string& Buffers::read_outputs() {
  make_room_to_read(fitted_.value());
  for (const Output& part : outputs(*fitted_)) {
    buffers_[part.index].read(part.start, std::span(read_back_).subspan(part.offset, part.size));
  }
  return read_back_;
}

std::optional<std::string> Buffers::find_overrun() const {
  for (const GuardedBuffer& buffer : buffers_) {
    if (auto overrun = buffer.find_overrun()) return overrun;
  }
  return std::nullopt;
}

std::vector<std::size_t> Buffers::changed_inputs(std::size_t most_bytes) const {
  std::vector<std::size_t> changed;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const bool is_input = workload_.family.buffers[i].role == BufferSpec::Role::kInput;
    if (is_input && buffers_[i].has_changed(0, most_bytes)) changed.push_back(i);
  }
  return changed;
}

bool Buffers::has_changed_output() const {
  return std::ranges::any_of(outputs(fitted_.value()), [&](const Output& part) {
    return buffers_[part.index].has_changed(part.start, part.size);
  });
}

}  // namespace hone
