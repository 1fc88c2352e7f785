#pragma once

#include <map>

#include "family/capture/captured_launch.hpp"
#include "preload/recording.hpp"
#include "runtime/driver.hpp"

// Everything here throws an Error that names what cannot be captured.
namespace hone::preload {

struct Declaration {
  std::string name;
  std::string type;
  cl_uint address_space;
  bool is_const;
};

// Builds a copy of the program, since drivers tell arguments only of one that was built for that.
std::vector<Declaration> read_signature(cl_command_queue queue, const CapturedProgram& program,
                                        const std::string& kernel);

struct GivenArguments {
  struct Value {
    std::size_t size;
    std::string bytes;  // none for local memory or a null pointer
  };
  std::map<cl_uint, Value> values;
  bool has_shared_memory = false;
};

// Reads a launch's memory before and after it, each time waiting for the queue.
class Snapshot {
 public:
  Snapshot(const KernelCall& call, const CapturedProgram& program,
           const std::vector<Declaration>& signature, const GivenArguments& given);
  const CapturedLaunch& finish(const KernelCall& call);

 private:
  struct Region {
    cl_mem memory;
    cl_mem whole;  // itself, unless it is a sub-buffer
    std::size_t start;
    std::size_t size;
    bool is_writable;
  };

  PlannedArgument argument_of(const Declaration& declared, const GivenArguments::Value& value);
  BufferArgument add_memory(const Declaration& declared, ElementType type, cl_mem memory);
  void clear_output();
  std::string read(cl_command_queue queue, std::size_t index) const;

  CapturedLaunch launch_;
  std::vector<Region> regions_;  // one for each of the launch's buffers
};

}  // namespace hone::preload
