#include "preload/recorder/capturer.hpp"

#include <bit>
#include <fstream>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "family/kernel_source.hpp"

namespace hone::preload {

namespace fs = std::filesystem;
using runtime::query_value;

Capturer::Capturer(DeviceLog& log, const char* kernels, const char* folder)
    : log_(log), kernels_(split(kernels, ',')), folder_(folder) {}

bool Capturer::wants(const std::string& kernel) const {
  return std::ranges::count(kernels_, kernel) > 0;
}

std::uint64_t Capturer::program_key(cl_kernel kernel) {
  return build_of(kernel)->key;
}

std::optional<Capturer::Attempt> Capturer::begin(LaunchKind& kind, const KernelCall& call) {
  std::unique_lock lock(mutex_);
  const GivenArguments given = arguments_[call.kernel];
  lock.unlock();
  TableKey hash;
  for (const auto& value : given.values) hash.add(value.second.bytes);
  if (kind.captured_nanoseconds > 0 && kind.captured_arguments == hash.value()) return std::nullopt;
  // Other arguments may mean more work, as after a warm-up, but a long run must not crawl.
  const std::uint64_t number = ++kind.unlike_captured;
  if (number > 4 && !std::has_single_bit(number)) return std::nullopt;
  try {
    if (given.has_shared_memory) throw Error("it uses shared virtual memory");
    // Waiting for the queue could then last for ever.
    if (call.is_in_callback) throw Error("it was launched from the callback of an event");
    if (has_open_user_event()) throw Error("it was launched while a user event was not yet set");
    const auto build = build_of(call.kernel);
    return Attempt{Snapshot(call, build->program, signature_of(*build, call), given), hash.value()};
  } catch (const std::exception& error) {
    refuse(kind, error);
    return std::nullopt;
  }
}

void Capturer::finish(LaunchKind& kind, const KernelCall& call, Attempt& attempt,
                      std::uint64_t nanoseconds) try {
  const CapturedLaunch& launch = attempt.snapshot.finish(call);
  // One that had to be altered yields to any other. 0 stands for none.
  nanoseconds = launch.remark.empty() ? nanoseconds + 2 : 1;
  if (nanoseconds < 2 * kind.captured_nanoseconds) return;
  const fs::path folder = folder_ / kind.folder(nanoseconds);
  if (!make_room_for(kind) || !fs::create_directory(folder)) return;
  write_family(launch, folder);
  kind.captured_arguments = launch.remark.empty() ? attempt.arguments : 0;
  fs::remove_all(folder_ / kind.folder(kind.captured_nanoseconds.exchange(nanoseconds)));
} catch (const std::exception& error) {
  refuse(kind, error);
}

// Only the costliest kinds of a kernel so far stay on the disk. False if this is none of them.
bool Capturer::make_room_for(const LaunchKind& kind) const {
  constexpr std::size_t kMostKept = 4;
  std::multimap<std::uint64_t, const LaunchKind*> others;
  log_.kinds.for_each([&](const LaunchKind& other) {
    if (&other != &kind && other.captured_nanoseconds > 0 && other.kernel == kind.kernel)
      others.emplace(other.usage.nanoseconds, &other);
  });
  if (others.size() < kMostKept) return true;
  const auto [cost, cheapest] = *others.begin();
  if (cost >= kind.usage.nanoseconds) return false;
  fs::remove_all(folder_ / cheapest->folder(cheapest->captured_nanoseconds.exchange(0)));
  return true;
}

void Capturer::refuse(const LaunchKind& kind, const std::exception& why) const {
  std::ofstream(folder_ / kind.refusal_file()) << why.what();
}

std::shared_ptr<const Capturer::Build> Capturer::build_of(cl_program program) {
  const std::lock_guard lock(mutex_);
  const auto found = builds_.find(program);
  return found != builds_.end() ? found->second : std::make_shared<Build>();
}

std::shared_ptr<const Capturer::Build> Capturer::build_of(cl_kernel kernel) {
  return build_of(query_value<cl_program>(clGetKernelInfo, CL_KERNEL_PROGRAM, kernel));
}

std::vector<Declaration> Capturer::signature_of(const Build& build, const KernelCall& call) {
  if (build.program.source.empty()) {
    throw Error(
        "the program gave the driver a binary and no source. If that came from a cache, empty it "
        "or record with XDG_CACHE_HOME=$(mktemp -d)");
  }
  const std::pair key(build.key, name_of(call.kernel));
  std::unique_lock lock(mutex_);
  if (signatures_.contains(key)) return signatures_[key];
  lock.unlock();
  std::vector<Declaration> signature = read_signature(call.queue, build.program, key.second);
  lock.lock();
  return signatures_[key] = std::move(signature);
}

void Capturer::built(cl_program program, const char* options,
                     std::span<const cl_program> parts) noexcept {
  std::unique_lock lock(mutex_);
  const auto binary = binaries_.extract(program);
  builds_.erase(program);
  lock.unlock();
  CapturedProgram text{"", options != nullptr ? options : ""};
  try {
    if (binary) {
      const std::string saved = read_file(folder_ / binary.mapped(), 2 * kMaxSourceBytes);
      text = {saved.substr(saved.find('\n') + 1), saved.substr(0, saved.find('\n'))};
    } else if (parts.empty()) {
      text.source = runtime::query_string(clGetProgramInfo, CL_PROGRAM_SOURCE, program);
      // Now, since the files that it includes may not last.
      text = self_contained(text);
    }
  } catch (const std::exception&) {
    // What is missing then shows if one of its kernels is to be captured.
  }
  for (cl_program part : parts) {
    const auto build = build_of(part);
    text = {text.source + build->program.source, build->program.options};
  }
  TableKey key;
  key.add(text.source + text.options);
  lock.lock();
  builds_[program] = std::make_shared<Build>(Build{text, key.value()});
}

// A file for each binary tells its source to whichever process loads it later in the run.
void Capturer::gave_binaries(cl_program program, const unsigned char* const* binaries) noexcept {
  const auto build = build_of(program);
  const auto sizes =
      runtime::query_list<std::size_t>(clGetProgramInfo, CL_PROGRAM_BINARY_SIZES, program);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (binaries[i] == nullptr || build->program.source.empty()) continue;
    std::ofstream(folder_ / fingerprint({reinterpret_cast<const char*>(binaries[i]), sizes[i]}))
        << build->program.options << '\n'
        << build->program.source;
  }
}

void Capturer::took_binary(cl_program program, std::string_view binary) noexcept {
  const std::lock_guard lock(mutex_);
  binaries_[program] = fingerprint(binary);
}

void Capturer::set_argument(cl_kernel kernel, cl_uint index, std::size_t size,
                            const void* value) noexcept {
  if (!wants(name_of(kernel))) return;
  const std::lock_guard lock(mutex_);
  arguments_[kernel].values[index] = {
      size, value != nullptr ? std::string(static_cast<const char*>(value), size) : ""};
}

void Capturer::set_shared_memory(cl_kernel kernel) noexcept {
  if (!wants(name_of(kernel))) return;
  const std::lock_guard lock(mutex_);
  arguments_[kernel].has_shared_memory = true;
}

void Capturer::cloned(cl_kernel original, cl_kernel clone) noexcept {
  if (!wants(name_of(clone))) return;
  const std::lock_guard lock(mutex_);
  arguments_[clone] = arguments_[original];
}

void Capturer::made_user_event(cl_event event) noexcept {
  has_open_user_event();  // lets go of those that are set
  clRetainEvent(event);
  const std::lock_guard lock(mutex_);
  user_events_.emplace_back(event, runtime::Release());
}

bool Capturer::has_open_user_event() {
  std::unique_lock lock(mutex_);
  const auto known = user_events_;
  lock.unlock();
  for (const auto& event : known) {
    if (query_value<cl_int>(clGetEventInfo, CL_EVENT_COMMAND_EXECUTION_STATUS, event.get()) >
        CL_COMPLETE)
      return true;
    const std::lock_guard erasing(mutex_);
    std::erase(user_events_, event);
  }
  return false;
}

}  // namespace hone::preload
