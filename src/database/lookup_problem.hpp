// What a family's rows require of a problem and a device, in C++17. See lookup.hpp.
#ifndef HONE_DATABASE_LOOKUP_PROBLEM_HPP
#define HONE_DATABASE_LOOKUP_PROBLEM_HPP

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lookup_parser.hpp"

namespace hone::database {
inline namespace v3 {

// What the row is wanted for. Sizes and limits that are left out do not restrict it.
struct Request {
  Sizes sizes = {};  // if there are any, the missing ones have their defaults
  std::optional<std::int64_t> max_work_group = {};
  std::optional<std::int64_t> local_memory = {};   // bytes
  std::optional<std::string> extensions = {};      // CL_DEVICE_EXTENSIONS
  Sizes borrowed = {};                             // other families' parameters
  std::optional<std::int64_t> compute_units = {};  // for the description's cost
};

// The parts of a description that decide whether a row suits a request.
class Requirements {
 public:
  // Each is one of kWords and a text. A size or a definition is "NAME = FORMULA".
  using Lines = std::vector<std::pair<std::string, std::string>>;
  static constexpr const char* kWords[] = {"borrows from",       "size",       "definition",
                                           "constraint",         "work-group", "local memory",
                                           "local memory limit", "cost"};

  struct Formulas {
    detail::Scope scope;
    std::vector<detail::Formula> sizes;  // the first variables, each after those that it uses
    std::vector<detail::Formula> constraints, work_group, local_memory, local_memory_limit, cost;
  };

  Requirements() = default;
  explicit Requirements(Lines lines) : lines_(std::move(lines)) {}

  const Lines& lines() const { return lines_; }
  bool operator==(const Requirements& other) const { return lines_ == other.lines_; }

  // Read at first use, since a program asks for few of its tables.
  const Formulas& formulas() const {
    const std::lock_guard lock(cache_->mutex);
    if (!cache_->formulas) read_into(cache_->formulas.emplace(Formulas()));
    return *cache_->formulas;
  }

 private:
  void read_into(Formulas& all) const {
    std::vector<std::string>& names = all.scope.variables;
    const auto parsed = [&](const std::string& text) {
      detail::FormulaParser parser(text, all.scope);
      names.insert(names.end(), parser.new_names.begin(), parser.new_names.end());
      return std::move(parser.formula);
    };
    const auto name_in = [](const std::string& text) {
      return text.substr(0, text.find_first_of(" ="));
    };
    const auto formula_in = [](const std::string& text) { return text.substr(text.find('=') + 1); };
    for (const auto& [word, text] : lines_) {
      if (word == "definition") all.scope.definitions[name_in(text)] = formula_in(text);
      if (word == "size") names.push_back(name_in(text));
    }
    for (const auto& [word, text] : lines_) {
      if (word == "size") all.sizes.push_back(parsed(formula_in(text)));
      if (word == "constraint") all.constraints.push_back(parsed(text));
      if (word == "work-group") all.work_group.push_back(parsed(text));
      if (word == "local memory") all.local_memory.push_back(parsed(text));
      if (word == "local memory limit") all.local_memory_limit.push_back(parsed(text));
      if (word == "cost") all.cost.push_back(parsed(text));
    }
  }

  struct Cache {
    std::mutex mutex;
    std::optional<Formulas> formulas;
  };
  Lines lines_;
  std::shared_ptr<Cache> cache_ = std::make_shared<Cache>();
};

namespace detail {

// The sum of squared doublings between the sizes that both have. A size that is 0 in just one is a
// flag, such as a transposition, and counts like five doublings.
inline double distance(const Sizes& a, const Sizes& b) {
  double sum = 0;
  auto other = b.begin();
  for (const auto& [name, size] : a) {
    int order = -1;
    while (other != b.end() && (order = other->first.compare(name)) < 0) ++other;
    if (order != 0) continue;
    const double ratio =
        static_cast<double>(size) / static_cast<double>(std::max<std::int64_t>(other->second, 1));
    const double doublings = size == other->second           ? 0
                             : size > 0 && other->second > 0 ? std::log2(ratio)
                                                             : 5;
    sum += doublings * doublings;
    ++other;
  }
  return sum;
}

}  // namespace detail
}  // namespace v3
}  // namespace hone::database

#endif
