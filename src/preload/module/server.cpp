// Serves an application's products from Hone::runtime. Whatever goes wrong here, the call goes to
// the library instead.
#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <tuple>

#include "base/text.hpp"
#include "clblast/naming.hpp"
#include "preload/call_log.hpp"
#include "preload/product_runner.hpp"
#include "preload/servings.hpp"
#include "runtime/driver.hpp"

namespace hone::preload {
namespace {

// Null for a queue that is not valid.
cl_device_id device_of(cl_command_queue queue) {
  return runtime::query_value<cl_device_id>(clGetCommandQueueInfo, CL_QUEUE_DEVICE, queue);
}

class ProductServer final : public Server {
 public:
  ProductServer(const char* results, const char* library, CallLog* log, OverrideFunction* apply)
      : results_(results), library_(library), log_(log), apply_(apply) {
    const char* all = std::getenv(kServeAllVariable);
    serves_all_ = all != nullptr && std::string_view(all) == "1";
  }

  void apply_winners(cl_device_id device) noexcept override {
    const std::lock_guard lock(mutex_);
    if (device == nullptr || devices_.contains(device)) return;
    try {
      adopt(device, devices_[device]);
    } catch (const std::exception& error) {
      warn(error.what());
    }
  }

  void apply_winners(cl_command_queue queue) noexcept override { apply_winners(device_of(queue)); }

  Outcome serve(const Product& product, int& status) noexcept override {
    try {
      const Verdict verdict = judge(product);
      if (verdict.outcome == Outcome::kServed)
        run_product(kernel_for(product, verdict.row), product);
      return verdict.outcome;
    } catch (const runtime::Error& error) {
      status = error.status();
      if (!error.is_refusal()) return Outcome::kServed;
      if (status != CL_INVALID_VALUE && !runtime::is_lack_of_memory(status))
        give_up(product, error.what());
    } catch (const std::exception& error) {
      give_up(product, error.what());
    }
    return Outcome::kNotPossible;
  }

  void release() noexcept override {
    const std::lock_guard lock(mutex_);
    kernels_.clear();
    runtime::release_programs();
  }

 private:
  // Once for all processes of the application.
  void warn(const std::string& why) {
    if ((log_ != nullptr ? log_->has_warned : has_warned_).exchange(true)) return;
    for (const std::string& line : split(why, '\n'))
      std::fprintf(stderr, "hone: warning: %s\n", printable(line).c_str());
  }

  Verdict judge(const Product& product) {
    constexpr Verdict kNotPossible{Outcome::kNotPossible};
    // The library refuses this stride, or in older versions gives it a meaning of its own.
    if (!product.has_lists && product.c.stride == 0) return kNotPossible;
    if (product.temporary_bytes > 0 &&
        product.temporary_bytes > runtime::size_of(product.temporary))
      return kNotPossible;
    const std::lock_guard lock(mutex_);
    const auto device = devices_.find(device_of(product.queue));
    if (device == devices_.end()) return kNotPossible;
    if (serves_all_) return {Outcome::kServed};
    return is_one_call(product) ? device->second.judge(product.shape, is_aligned(product))
                                : kNotPossible;
  }

  void adopt(cl_device_id device, Servings& servings) {
    // The built-in rows are enough for that.
    if (serves_all_ && !std::filesystem::exists(results_)) return;
    servings = read_servings(results_, device, library_, serves_all_);
    if (!servings.troubles.empty()) {
      warn("passing over " + join(servings.troubles, "\npassing over "));
    } else if (!servings.has_results && !serves_all_) {
      warn(fmt::format("{} has no result for CLBlast on {}, so every call is left to CLBlast",
                       results_, runtime::identity_of(device).name));
    }
    if (apply_ == nullptr) return;
    for (const auto& [key, row] : servings.winners) {
      std::vector<const char*> names;
      std::vector<std::size_t> values;
      for (const auto& [name, value] : row) {
        names.push_back(name.c_str());
        values.push_back(static_cast<std::size_t>(value));
      }
      const int status = apply_(device, camel_case(key.first).c_str(), number_of(key.second),
                                names.size(), names.data(), values.data());
      if (status != 0) {
        warn(fmt::format("CLBlast refuses the {} winner with status {}", key.first, status));
      } else if (log_ != nullptr) {
        ++log_->winners_applied;
      }
    }
  }

  runtime::Kernel kernel_for(const Product& product, std::size_t row) {
    constexpr std::size_t kMostKernels = 256;
    const runtime::QueueInfo queue = runtime::inspect_queue(product.queue);
    const std::lock_guard lock(mutex_);
    const Servings& servings = devices_.at(queue.device);
    const Key key(queue.context, queue.device, product.shape.precision, row);
    if (const auto known = kernels_.find(key); known != kernels_.end()) return known->second;
    runtime::Options options;
    if (!serves_all_) {
      // A product runs with the row that was timed, or not at all.
      options.row = servings.rows.at(row);
    } else if (servings.has_results) {
      options.results = results_;
      options.only_current_results = true;
    }
    if (kernels_.size() == kMostKernels) kernels_.clear();
    const runtime::Kernel gemm(product.queue, kProductFamily, product.shape.precision, options);
    return kernels_.emplace(key, gemm).first->second;
  }

  void give_up(const Product& product, const std::string& why) {
    const Shape& shape = product.shape;
    warn(
        fmt::format("the product {}x{}x{} is left to CLBlast: {}", shape.m, shape.n, shape.k, why));
    const std::lock_guard lock(mutex_);
    devices_[device_of(product.queue)].products[shape] = {Outcome::kNotPossible};
  }

  using Key = std::tuple<cl_context, cl_device_id, Precision, std::size_t>;

  const std::string results_;
  const std::string library_;
  CallLog* const log_;
  OverrideFunction* const apply_;
  bool serves_all_ = false;
  std::atomic<bool> has_warned_ = false;

  std::mutex mutex_;
  std::map<cl_device_id, Servings> devices_;
  std::map<Key, runtime::Kernel> kernels_;
};

}  // namespace

extern "C" Server* hone_start_server(const char* results, const char* library, CallLog* log,
                                     OverrideFunction* apply) {
  // Never deleted: an application may call CLBlast while it exits.
  return new ProductServer(results, library, log, apply);
}

}  // namespace hone::preload
