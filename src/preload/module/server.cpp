// Serves an application's products from Hone::runtime. Whatever goes wrong here, the call goes to
// the library instead.
#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <tuple>

#include "base/os/system.hpp"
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
  cl_device_id device = nullptr;
  clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr);
  return device;
}

bool holds(cl_mem buffer, std::size_t bytes) {
  std::size_t size = 0;
  return clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, nullptr) == CL_SUCCESS &&
         size >= bytes;
}

class ProductServer final : public Server {
 public:
  ProductServer(const char* results, CallLog* log, OverrideFunction* apply)
      : results_(results), log_(log), apply_(apply) {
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

  bool wants(const Product& product) noexcept override {
    // The library refuses this stride, or in older versions gives it a meaning of its own.
    if (!product.has_lists && product.c.stride == 0) return false;
    const std::lock_guard lock(mutex_);
    const auto device = devices_.find(device_of(product.queue));
    if (device == devices_.end()) return false;
    return serves_all_ || (device->second.products.contains(product.shape) && is_one_call(product));
  }

  std::optional<int> serve(const Product& product, std::size_t temporary_bytes) noexcept override {
    if (temporary_bytes > 0 && !holds(product.temporary, temporary_bytes)) return std::nullopt;
    try {
      run_product(kernel_for(product), product);
      return CL_SUCCESS;
    } catch (const runtime::Error& error) {
      if (!error.is_refusal()) return error.status();
      if (error.status() != CL_INVALID_VALUE) give_up(product, error.what());
    } catch (const std::exception& error) {
      give_up(product, error.what());
    }
    return std::nullopt;
  }

  void release() noexcept override {
    const std::lock_guard lock(mutex_);
    kernels_.clear();
    runtime::release_programs();
  }

 private:
  void warn(const std::string& why) {
    if ((log_ != nullptr ? log_->has_warned : has_warned_).exchange(true)) return;
    std::fprintf(stderr, "hone: warning: %s\n", printable(why).c_str());
  }

  void adopt(cl_device_id device, Servings& servings) {
    // The built-in rows are enough for that.
    if (serves_all_ && !std::filesystem::exists(results_)) return;
    const DeviceIdentity identity = runtime::identity_of(device);
    servings = read_servings(results_, device,
                             os::file_of_code(reinterpret_cast<const void*>(apply_)), serves_all_);
    if (!servings.troubles.empty()) {
      const std::size_t more = servings.troubles.size() - 1;
      warn(fmt::format("passing over {}{}", servings.troubles[0],
                       more > 0 ? fmt::format(" (and {} more)", more) : ""));
    } else if (!servings.has_results && !serves_all_) {
      warn(fmt::format("{} has no result for CLBlast on {}, so every call is left to CLBlast",
                       results_, identity.name));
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

  runtime::Kernel kernel_for(const Product& product) {
    constexpr std::size_t kMostKernels = 256;
    const runtime::QueueInfo queue = runtime::inspect_queue(product.queue);
    const std::lock_guard lock(mutex_);
    const Servings& servings = devices_.at(queue.device);
    // A measured product runs with the row that was timed, or not at all.
    const NamedValues* row = serves_all_ ? nullptr : &servings.products.at(product.shape);
    const Key key(queue.context, queue.device,
                  serves_all_ ? Shape{product.shape.precision} : product.shape);
    if (const auto known = kernels_.find(key); known != kernels_.end()) return known->second;
    runtime::Options options;
    if (row != nullptr) {
      options.row = *row;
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
    devices_[device_of(product.queue)].products.erase(shape);
  }

  using Key = std::tuple<cl_context, cl_device_id, Shape>;

  const std::string results_;
  CallLog* const log_;
  OverrideFunction* const apply_;
  bool serves_all_ = false;
  std::atomic<bool> has_warned_ = false;

  std::mutex mutex_;
  std::map<cl_device_id, Servings> devices_;
  std::map<Key, runtime::Kernel> kernels_;
};

}  // namespace

extern "C" Server* hone_start_server(const char* results, CallLog* log, OverrideFunction* apply) {
  // Never deleted: an application may call CLBlast while it exits.
  return new ProductServer(results, log, apply);
}

}  // namespace hone::preload
