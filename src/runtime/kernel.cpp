#include <algorithm>
#include <bit>
#include <map>
#include <mutex>
#include <random>
#include <tuple>

#include "base/error.hpp"
#include "base/os/system.hpp"
#include "base/text.hpp"
#include "database/database.hpp"
#include "family/family_reader.hpp"
#include "runtime/rows.hpp"
#include "runtime/submission.hpp"
#include "tables/header.hpp"

namespace hone::runtime {
namespace {

// So that an application has one kind of failure to catch.
template <typename Action>
decltype(auto) with_own_errors(Action action) {
  try {
    return action();
  } catch (const hone::Error& error) {
    refuse(error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    refuse(error.what());
  }
}

Family load_family(const Families* own, std::string_view name, Precision precision) {
  Family family;
  if (own != nullptr) {
    const std::string file = fmt::format("{}/family.json", name);
    const auto text = own->files.find(file);
    if (text == own->files.end())
      refuse(fmt::format("none of the application's families is named '{}'", printable(name)));
    family = parse_family(text->second, file);
  } else if (name.ends_with(".json")) {
    family = read_family(std::filesystem::absolute(name));
  } else if (const Family* builtin = find_builtin_family(name)) {
    family = *builtin;
  } else {
    refuse(unknown_name("family", name, builtin_choices().at("family")));
  }
  if (std::ranges::count(family.precisions, precision) == 0) {
    refuse(fmt::format("{} has no precision {}", family.name, number_of(precision)));
  }
  return family;
}

// The one set whose sources come with the description.
std::string own_kernel_set(const Family& family) {
  for (const auto& [name, set] : family.kernel_sets) {
    if (!set.is_foreign && !set.calls_library) return name;
  }
  refuse(family.name + " has no kernels of its own");
}

SourceReader source_reader(const Families* own) {
  if (own == nullptr) return read_family_sources;
  // Copies, since `tune` reads them long after.
  return [files = std::map<std::string, std::string>(own->files.begin(), own->files.end())](
             const Family& family, const std::vector<std::string>& names) {
    std::string text;
    for (const std::string& name : names) {
      const auto file = files.find(family.name + '/' + name);
      if (file == files.end())
        throw hone::Error("{} was built in without its {}", family.name, name);
      text += file->second;
    }
    return text;
  };
}

// As for `hone tune --spec`, a description's rows are in the folder "database" beside it.
std::optional<Header> header_beside(const Family& family, Precision precision) {
  if (family.file.empty()) return std::nullopt;
  return read_header(family.file.parent_path() / "database", family.name, precision);
}

// Another row would fail in the same way.
bool is_callers_fault(cl_int status) {
  return status == CL_INVALID_EVENT_WAIT_LIST || status == CL_INVALID_CONTEXT ||
         status == CL_INVALID_COMMAND_QUEUE || status == CL_INVALID_MEM_OBJECT ||
         status == CL_MISALIGNED_SUB_BUFFER_OFFSET ||
         status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

}  // namespace

class Kernel::State {
 public:
  State(cl_command_queue queue, const Families* own, std::string_view name, Precision precision,
        const Options& options)
      : queue_(inspect_queue(queue)),
        device_{identity_of(queue_.device), query_text(queue_.device, CL_DEVICE_EXTENSIONS)},
        family_(load_family(own, name, precision)),
        kernel_set_(own_kernel_set(family_)),
        read_(source_reader(own)),
        source_(assemble_source(family_, kernel_set_, precision, {read_})),
        cache_(options.cache_folder ? std::filesystem::path(*options.cache_folder)
                                    : default_cache_folder()),
        has_given_row_(options.row.has_value()),
        beside_(header_beside(family_, precision)),
        tables_(own != nullptr               ? own->tables
                : beside_                    ? database::Tables{&beside_->table}
                : kernel_set_ == kBuiltinSet ? database::builtin_tables()
                                             : database::Tables()),
        rows_(queue_.device, family_, kernel_set_, precision, tables_, options),
        planner_(queue_, family_, kernel_set_, source_, cache_),
        call_(family_, precision) {
    clRetainCommandQueue(queue);
    retained_.reset(queue);
    if (cache_.empty()) return;
    const std::string conditions = source_.source_hash + family_.text + driver_of(queue_.device);
    tuned_folder_ =
        std::filesystem::absolute(cache_) / "results" /
        fmt::format("{}_{}-{}", family_.name, number_of(precision), fingerprint(conditions));
    rows_.read_tuned(tuned_folder_, source_.source_hash);
  }

  ~State() {
    std::error_code ignored;
    if (cache_.empty() && !tuned_folder_.empty())
      std::filesystem::remove_all(tuned_folder_, ignored);
  }

  // Other threads may run meanwhile.
  Tuning tune(std::span<const Argument> sizes, const std::function<Tuning(const Subject&)>& tuner) {
    if (has_given_row_) refuse("a Kernel with a given row cannot be tuned");
    std::unique_lock lock(mutex_);
    call_.read(sizes);
    if (tuned_folder_.empty()) {
      tuned_folder_ = os::temporary_folder() / fmt::format("hone-{:x}", std::random_device()());
    }
    Subject subject{queue_.device,       family_,          kernel_set_, call_.precision, read_,
                    call_.named_sizes(), rows_.borrowed(), tables_,     tuned_folder_};
    planner_.check_sizes({call_.precision, subject.sizes, rows_.borrowed(), device_});
    std::optional<Table> current;
    if (const Table* table = rows_.table_for(subject.sizes))
      subject.tables.insert(subject.tables.begin(), &current.emplace(*table));
    lock.unlock();
    const auto take_in = [&] {
      lock.lock();
      decisions_.clear();
      rows_.read_tuned(tuned_folder_, source_.source_hash);
    };
    Tuning tuning;
    try {
      tuning = tuner(subject);
    } catch (...) {
      take_in();  // It may have found wrong rows.
      throw;
    }
    take_in();
    return tuning;
  }

  const Row& row(std::span<const Argument> sizes) {
    const std::lock_guard lock(mutex_);
    return *decision_for(sizes).row;
  }

  const Row& prepare(std::span<const Argument> arguments) {
    const std::lock_guard lock(mutex_);
    return *checked_decision(arguments).row;
  }

  const Row& run(std::span<const Argument> arguments, const Order& order) {
    const QueueInfo queue = order.queue == nullptr ? queue_ : inspect_queue(order.queue);
    if (queue.context != queue_.context || queue.device != queue_.device) {
      refuse("the queue belongs to another context or device than the Kernel's own");
    }
    const std::lock_guard lock(mutex_);
    Decision& decision = checked_decision(arguments);
    Submission submission(queue, order, call_, scratch_);
    while (true) {
      try {
        submission.enqueue(decision.plan);
        return *decision.row;
      } catch (const Error& error) {
        if (!error.is_refusal() || is_callers_fault(error.status())) throw;
        std::vector<std::string> passed_over = decision.row->passed_over;
        passed_over.resize(passed_over.size() - rows_.bad_results().size());
        passed_over.push_back(decision.row->text + ": " + error.what());
        decide(decision, std::move(passed_over), error.status());
        check_call(decision.plan, call_, queue_.context);
      }
    }
  }

 private:
  // What runs for one shape of call.
  struct Decision {
    const Row* row = nullptr;  // null until there is a plan
    Plan plan;
    bool lacked_memory = false;  // for a better row
    std::size_t calls_lacking = 0;
  };

  Decision& decision_for(std::span<const Argument> arguments) {
    constexpr std::size_t kMostDecisions = 4096;
    call_.read(arguments);
    if (planner_.make_room() || decisions_.size() > kMostDecisions) decisions_.clear();
    Decision& decision = decisions_[call_.shape()];
    // The better row is tried again after 1, 2, 4 and so on calls, and then after every 256.
    decision.calls_lacking = decision.lacked_memory ? decision.calls_lacking + 1 : 0;
    const bool is_due = decision.lacked_memory && std::popcount(decision.calls_lacking % 256) <= 1;
    if (decision.row == nullptr || is_due || !planner_.move(decision.plan, call_)) {
      decision = {nullptr, {}, false, decision.calls_lacking};
      decide(decision, {}, CL_INVALID_VALUE);
    }
    return decision;
  }

  Decision& checked_decision(std::span<const Argument> arguments) {
    Decision& decision = decision_for(arguments);
    check_call(decision.plan, call_, queue_.context);
    return decision;
  }

  // Plans the first row that can be planned for the call, after those that have been passed over.
  void decide(Decision& decision, std::vector<std::string> passed_over, cl_int status) {
    const Problem problem{call_.precision, call_.named_sizes(), rows_.borrowed(), device_};
    while (const auto candidate = rows_.candidate(problem.sizes, passed_over.size())) {
      decision.lacked_memory |= is_lack_of_memory(status);
      try {
        decision.plan = with_own_errors([&] { return planner_.plan(candidate->values, problem); });
        decision.row = &row_for(*candidate, passed_over);
        return;
      } catch (const Error& error) {
        planner_.check_sizes(problem);
        passed_over.push_back(row_for(*candidate, {}).text + ": " + error.what());
        status = error.status();
      }
    }
    throw Error(
        fmt::format("no row of {} runs at {}; {}", family_.name, to_text(problem.sizes),
                    passed_over.empty() ? "each is known to be wrong" : passed_over.front()),
        status);
  }

  const Row& row_for(const Candidate& candidate, std::vector<std::string> passed_over) {
    passed_over.insert(passed_over.end(), rows_.bad_results().begin(), rows_.bad_results().end());
    const auto [row, is_new] =
        rows_used_.try_emplace({candidate.values, candidate.origin, passed_over});
    if (is_new) {
      const NamedValues parameters = name_values(family_.parameter_names(), candidate.values);
      row->second = {parameters, to_text(parameters), candidate.origin, passed_over};
    }
    return row->second;
  }

  const QueueInfo queue_;
  Owned<cl_command_queue> retained_;
  const DeviceFacts device_;
  const Family family_;
  const std::string kernel_set_;
  const SourceReader read_;
  const ProgramSource source_;
  const std::filesystem::path cache_;
  const bool has_given_row_;
  const std::optional<Header> beside_;
  const database::Tables tables_;

  // A kernel object holds its arguments, and scratch buffers serve one call at a time.
  std::mutex mutex_;
  std::filesystem::path tuned_folder_;  // without a cache, a temporary one from the first `tune` on
  Rows rows_;
  Planner planner_;
  Call call_;
  ScratchPool scratch_;
  std::map<std::tuple<Configuration, std::string, std::vector<std::string>>, Row> rows_used_;
  std::map<std::vector<std::int64_t>, Decision> decisions_;  // by Call::shape
};

Kernel::Kernel(cl_command_queue queue, std::string_view family, Precision precision,
               const Options& options)
    : state_(with_own_errors(
          [&] { return std::make_shared<State>(queue, nullptr, family, precision, options); })) {}

Kernel::Kernel(cl_command_queue queue, const Families& families, std::string_view family,
               Precision precision, const Options& options)
    : state_(with_own_errors(
          [&] { return std::make_shared<State>(queue, &families, family, precision, options); })) {}

const Row& Kernel::run(std::initializer_list<Argument> arguments, const Order& order) const {
  return *with_own_errors([&] { return &state_->run(arguments, order); });
}

const Row& Kernel::run(const std::vector<Argument>& arguments, const Order& order) const {
  return *with_own_errors([&] { return &state_->run(arguments, order); });
}

const Row& Kernel::prepare(const std::vector<Argument>& arguments) const {
  return *with_own_errors([&] { return &state_->prepare(arguments); });
}

const Row& Kernel::row(const std::vector<Argument>& sizes) const {
  return *with_own_errors([&] { return &state_->row(sizes); });
}

Tuning Kernel::tune_with(const std::vector<Argument>& sizes,
                         const std::function<Tuning(const Subject&)>& tuner) const {
  return with_own_errors([&] { return state_->tune(sizes, tuner); });
}

}  // namespace hone::runtime
