#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tuner/measure/worker/opencl.hpp"
#include "tuner/measure/workload.hpp"

namespace hone {

// A family's buffers at one problem size, each between two guard regions.
class Buffers {
 public:
  // Makes the contents on the host, and leaves the device alone until restore_all().
  Buffers(const OpenDevice& device, const Workload& workload, const NamedValues& sizes);

  // Back to the seeded contents.
  void restore_all();
  void restore_outputs();

  const cl::Buffer& operator[](std::size_t index) const { return buffers_[index].usable; }

  // The outputs' bytes, one after another. They stay valid until the next call.
  const std::string& read_outputs();
  // Which guard region was written to, if any.
  std::optional<std::string> find_overrun() const;

  // Where each output lies in read_outputs().
  struct Output {
    const BufferSpec* spec;
    std::size_t offset;
    std::size_t size;
  };
  std::vector<Output> outputs() const;

 private:
  struct Guarded {
    const BufferSpec* spec = nullptr;
    std::size_t size = 0;
    std::string content;  // with its guards, until it is uploaded
    std::string guards;
    cl::Buffer pristine;
    cl::Buffer whole;
    cl::Buffer usable;
  };

  void upload();
  void restore(const Guarded& buffer);

  const OpenDevice& device_;
  std::vector<Guarded> buffers_;
  std::string read_back_;
};

}  // namespace hone
