#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "family/data/comparison.hpp"
#include "tuner/measure/worker/guarded_buffer.hpp"
#include "tuner/measure/workload.hpp"

namespace hone {

// A family's buffers at one problem size. Their lengths and contents may depend on parameters, so
// they are restored for the configuration that runs next.
class Buffers {
 public:
  // Makes what contents it can on the host, and leaves the device alone.
  Buffers(const OpenDevice& device, const Workload& workload, const NamedValues& sizes);

  // Copies those contents to the device, which restore_all() would else do. It launches nothing.
  bool needs_upload() const;
  void upload();

  // Back to the seeded contents, as the set-up launches left them.
  void restore_all(const Configuration& configuration);
  void restore_outputs(const Configuration& configuration);

  const cl::Buffer& operator[](std::size_t index) const { return buffers_[index].buffer(); }
  const cl::Memory& memory(std::size_t index) const { return buffers_[index].memory(); }

  // The compared part of each output, one after another. It stays valid until the next call.
  const std::string& read_outputs();
  // Gets the memory for that, which takes longer than the reading.
  void make_room_to_read(const Configuration& configuration);
  // Which guard region was written to, if any.
  std::optional<std::string> find_overrun() const;
  // The indices of the inputs whose first `most_bytes` are not as they were restored.
  std::vector<std::size_t> changed_inputs(std::size_t most_bytes) const;
  // Whether the compared part of any output is not as it was restored.
  bool has_changed_output() const;

  // The compared part of an output.
  struct Output {
    std::size_t index;   // among the family's buffers
    std::size_t start;   // in the buffer, in bytes
    std::size_t offset;  // in read_outputs()
    std::size_t size;
  };
  std::vector<Output> outputs(const Configuration& configuration) const;

  // Equal for configurations that get the same inputs.
  Configuration contents_key(const Configuration& configuration) const;
  // How a kernel sums for an output of this type.
  Summation summation(ElementType type) const;

 private:
  void assign(std::size_t index, const Configuration& configuration);
  bool fit(const Configuration& configuration);
  void run_setup(const Configuration& configuration);

  enum class Renewal {
    kNever,
    kByKey,     // when contents_key() changes
    kByLength,  // scratch memory of which only the length varies
  };

  const OpenDevice& device_;
  const Workload& workload_;
  Problem problem_;
  bool has_exact_inputs_ = false;
  std::vector<GuardedBuffer> buffers_;
  std::vector<Renewal> renewals_;
  std::vector<std::uint64_t> seeds_;
  std::set<std::size_t> key_parameters_;
  std::optional<Configuration> fitted_;
  cl::Program setup_program_;
  std::string setup_text_;
  std::string read_back_;
};

}  // namespace hone
