#pragma once

#include "runtime/extent.hpp"
#include "runtime/scratch.hpp"

namespace hone::runtime {

// Refuses a call that lacks what the plan takes, or whose buffers are too small or overlap.
void check_call(const Plan& plan, const Call& call, cl_context context);

// The commands of one call, each after the one before it, on any kind of queue.
class Submission {
 public:
  Submission(const QueueInfo& queue, const Order& order, const Call& call, ScratchPool& pool)
      : queue_(queue), order_(order), call_(call), pool_(pool), buffers_(call.buffers) {}
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;
  ~Submission();

  // After an Error that is a refusal, the outputs will be as before, and another plan may follow.
  void enqueue(Plan& plan);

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
  void provide_scratch(const Plan& plan);
  std::vector<Backup> back_up(const Plan& plan);
  void set_arguments(const Step& step) const;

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
