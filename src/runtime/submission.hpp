#pragma once

#include <list>

#include "runtime/extent.hpp"

namespace hone::runtime {

// The scratch buffers of one call, and then of the calls that are sure to come after it. No call
// waits for another's, since that one may be waiting for the application.
struct Scratch {
  QueueInfo queue;
  Owned<cl_event> last_use;  // on an out-of-order queue
  std::map<std::size_t, Owned<cl_mem>> buffers;
};
using ScratchPool = std::list<Scratch>;  // the last used first

// The commands of one call, each after the one before it, on any kind of queue.
class Submission {
 public:
  Submission(const QueueInfo& queue, const Order& order, const Call& call, ScratchPool& pool)
      : queue_(queue), order_(order), call_(call), pool_(pool), buffers_(call.buffers) {}
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;
  ~Submission();

  // After an Error that is a refusal, the outputs will be as before, and another plan may follow.
  void enqueue(const Plan& plan);

 private:
  struct Backup {
    cl_mem output;
    std::vector<ByteRange> ranges;
    Owned<cl_mem> copy;  // of those, one after another
  };

  // `command` takes a wait list and the place for an event, as OpenCL's functions do.
  template <typename Command>
  void add(const char* name, bool is_last, Command command);
  void copy(const Backup& backup, bool restores);
  cl_mem scratch_buffer(std::size_t index, std::size_t bytes);
  void provide_scratch(const Plan& plan);
  std::vector<Backup> back_up(const Plan& plan);
  void launch(const PlanStep& step, bool is_last);

  const QueueInfo& queue_;
  const Order& order_;
  const Call& call_;
  ScratchPool& pool_;
  std::vector<cl_mem> buffers_;  // the call's, and scratch buffers where it gives none
  Scratch* scratch_ = nullptr;
  Owned<cl_event> last_;  // only where the queue or the caller needs it
  bool is_whole_ = false;
};

}  // namespace hone::runtime
