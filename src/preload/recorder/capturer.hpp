#pragma once

#include <filesystem>
#include <map>
#include <mutex>

#include "preload/recorder/snapshot.hpp"

namespace hone::preload {

inline std::string name_of(cl_kernel kernel) {
  return runtime::query_string(clGetKernelInfo, CL_KERNEL_FUNCTION_NAME, kernel);
}

// Writes a family for each kind of launch that may turn out to be the most costly. Which one is
// that, `hone` knows only once the application has ended.
class Capturer final : public Observer {
 public:
  struct Attempt {
    Snapshot snapshot;
    std::uint64_t arguments;  // a hash
  };

  Capturer(DeviceLog& log, const char* kernels, const char* folder);

  bool wants(const std::string& kernel) const;
  std::uint64_t program_key(cl_kernel kernel);
  // Before and after a launch. Most launches are not worth an attempt.
  std::optional<Attempt> begin(LaunchKind& kind, const KernelCall& call);
  void finish(LaunchKind& kind, const KernelCall& call, Attempt& attempt,
              std::uint64_t nanoseconds);

  void built(cl_program program, const char* options,
             std::span<const cl_program> parts) noexcept override;
  void gave_binaries(cl_program program, const unsigned char* const* binaries) noexcept override;
  void took_binary(cl_program program, std::string_view binary) noexcept override;
  void set_argument(cl_kernel kernel, cl_uint index, std::size_t size,
                    const void* value) noexcept override;
  void set_shared_memory(cl_kernel kernel) noexcept override;
  void cloned(cl_kernel original, cl_kernel clone) noexcept override;
  void made_user_event(cl_event event) noexcept override;

 private:
  struct Build {
    CapturedProgram program;  // with no source if that is not known
    std::uint64_t key = 0;
  };

  std::shared_ptr<const Build> build_of(cl_program program);
  std::shared_ptr<const Build> build_of(cl_kernel kernel);
  std::vector<Declaration> signature_of(const Build& build, const KernelCall& call);
  bool has_open_user_event();
  bool make_room_for(const LaunchKind& kind) const;
  void refuse(const LaunchKind& kind, const std::exception& why) const;

  DeviceLog& log_;
  const std::vector<std::string> kernels_;
  const std::filesystem::path folder_;

  // Handles that are used again replace their entries.
  std::mutex mutex_;
  std::map<cl_program, std::shared_ptr<const Build>> builds_;
  std::map<cl_program, std::string> binaries_;  // their fingerprints, until they are built
  std::map<cl_kernel, GivenArguments> arguments_;
  std::map<std::pair<std::uint64_t, std::string>, std::vector<Declaration>> signatures_;
  std::vector<std::shared_ptr<_cl_event>> user_events_;
};

}  // namespace hone::preload
