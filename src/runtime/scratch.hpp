#pragma once

#include <list>
#include <vector>

#include "runtime/driver.hpp"

namespace hone::runtime {

Owned<cl_mem> make_buffer(cl_context context, std::size_t bytes);

// The scratch buffers of one call, and then of the calls that are sure to come after it.
class Scratch {
 public:
  // The family's buffer of that number, grown if need be.
  cl_mem reserve(std::size_t index, std::size_t bytes);
  // On an out-of-order queue, the buffers are busy until this event completes.
  void hold_until(cl_event event);

 private:
  friend class ScratchPool;
  bool is_free_for(const QueueInfo& queue) const;

  QueueInfo queue_;
  Owned<cl_event> last_use_;
  std::vector<std::pair<Owned<cl_mem>, std::size_t>> buffers_;
};

// No call ever waits for another's scratch buffers: that one may be waiting for the application.
class ScratchPool {
 public:
  // The caller enqueues all its launches before anybody takes again.
  Scratch& take(const QueueInfo& queue);

 private:
  std::list<Scratch> recent_;
};

}  // namespace hone::runtime
