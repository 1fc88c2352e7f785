#include "tests/faulty_driver/layer/times.hpp"

namespace hone::test {

void EventTimes::add(cl_event event, const std::vector<Rule>& rules, cl_ulong start, cl_ulong end) {
  if (!batch_) batch_ = std::make_shared<Span>(Span{start, end});
  batch_->end = end;
  launches_[event] = {rules, {start, end}, batch_};
}

cl_int EventTimes::falsify(cl_event event, cl_profiling_info query, cl_ulong& answer) const {
  const auto launch = launches_.find(event);
  if (launch == launches_.end() || launch->second.rules.empty()) return CL_SUCCESS;
  Span span = launch->second.span;
  for (const Rule& rule : launch->second.rules) {
    const auto amount = static_cast<cl_ulong>(rule.value);
    if (rule.fault == Fault::kSlow) span.end += amount * 1'000'000;
    if (rule.fault == Fault::kFixedTime) span.end = span.start + amount * 1000;
    if (rule.fault == Fault::kZeroTime) span.end = span.start;
    if (rule.fault == Fault::kBackwardTime) span.end = span.start - 1000;
    if (rule.fault == Fault::kAbsurdTime)
      span.end = span.start + cl_ulong{365} * 86'400 * 1'000'000'000;
    if (rule.fault == Fault::kShortTime) span = {span.start / amount, span.end / amount};
    if (rule.fault == Fault::kBatchTime) span = *launch->second.batch;
    if (rule.fault == Fault::kNoTime) return CL_PROFILING_INFO_NOT_AVAILABLE;
  }
  if (query == CL_PROFILING_COMMAND_START) answer = span.start;
  if (query == CL_PROFILING_COMMAND_END) answer = span.end;
  return CL_SUCCESS;
}

}  // namespace hone::test
