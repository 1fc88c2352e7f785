#pragma once

#include "tuner/commands/application/device_summary.hpp"
#include "tuner/commands/application/watched_program.hpp"

namespace hone {

// The folder of `hone record --kernel`. The program's processes capture launches into a hidden
// folder within it. If none is kept, nothing stays behind.
class CaptureFolder {
 public:
  // Throws a UsageError if it holds anything.
  CaptureFolder(std::filesystem::path folder, std::vector<std::string> kernels);
  CaptureFolder(const CaptureFolder&) = delete;
  CaptureFolder& operator=(const CaptureFolder&) = delete;
  ~CaptureFolder();

  Variables variables() const;
  // Moves each kernel's most costly launch into place. Returns what it did and what it refused.
  std::string keep_most_costly(const std::vector<KernelUsage>& launched) const;

 private:
  std::string keep(const KernelUsage& kernel) const;

  std::filesystem::path folder_;
  std::filesystem::path staging_;
  std::vector<std::string> kernels_;
  bool is_new_;
};

}  // namespace hone
