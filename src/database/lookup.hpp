// The search through generated tables, in C++17. hone-db copies this file and those that it
// includes into other trees. Include guards let a program see both a copy and the original.
#if defined(HONE_DATABASE_LOOKUP_HPP) && !defined(HONE_DATABASE_FORMAT_3)
#error "A tree from an older Hone was included before this one. Run `hone-db generate` on it."
#endif
#ifndef HONE_DATABASE_LOOKUP_HPP
#define HONE_DATABASE_LOOKUP_HPP
#define HONE_DATABASE_FORMAT_3

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lookup_row_test.hpp"

namespace hone::database {
inline namespace v3 {

struct Match {
  std::map<std::string, std::int64_t> parameters;  // whole numbers, and booleans as 0 or 1
  Level level;
};

// The answer to a Request.
struct Choice : Match {
  std::map<std::string, std::string> texts;  // every parameter, as it follows #define NAME
  Values values;                             // as the table holds them
  Sizes tuned_for;                           // empty for an overall row
  bool slight = false;
};

inline const char* name_of(Level level) {
  constexpr const char* kNames[] = {"device", "architecture", "vendor", "global"};
  return kNames[static_cast<int>(level)];
}

namespace detail {

// The first of the rows that differ least from what was asked for.
struct Nearest {
  const Row* row = nullptr;
  double differences = 0;

  void offer(const Row& other, double its_differences) {
    if (row == nullptr || its_differences < differences) *this = {&other, its_differences};
  }
};

inline bool divide(const std::set<Sizes>& divisors, const Sizes& sizes) {
  for (const Sizes& some : divisors) {
    for (const auto& [name, divisor] : some) {
      if (divisor < 1 || (sizes.count(name) > 0 && sizes.at(name) % divisor != 0)) return false;
    }
  }
  return true;
}

// The rows of a table that concern one device.
struct RowsAbove {
  Nearest own, architecture, neighbour, vendor, type, global;
  std::vector<const Row*> spellings;  // the device's own, under whatever driver
  Device filed;                       // the device, as the table would spell it

  RowsAbove(const Table& table, const Device& device) : filed(device) {
    constexpr double kArchitectureUnknown = 4;  // more than all differences in spelling
    const Device wanted = loosely(device);
    std::map<std::string, Nearest> namesakes;  // by architecture, if the device tells none
    const Device* last = nullptr;
    Device group;  // of the last row, spelt loosely
    for (const Row& row : table.rows) {
      const Device& key = row.key.device;
      if (!last || key.architecture != last->architecture || key.vendor != last->vendor ||
          key.type != last->type) {
        group = loosely(key);
      }
      last = &key;
      if (row.key.level == Level::kGlobal) {
        if (key.type.empty() || group.type == wanted.type)
          (key.type.empty() ? global : type).offer(row, 0);
        continue;
      }
      if (group.vendor != wanted.vendor || group.type != wanted.type) continue;
      const bool is_same = group.architecture == wanted.architecture;
      const int vendor_differs = key.vendor != device.vendor || key.type != device.type;
      const int differences = vendor_differs + (key.architecture != device.architecture);
      if (row.key.level == Level::kVendor) {
        vendor.offer(row, vendor_differs);
      } else if (row.key.level == Level::kArchitecture) {
        const auto apart =
            is_same ? differences : generations_apart(key.architecture, device.architecture);
        if (apart) (is_same ? architecture : neighbour).offer(row, *apart);
      } else if ((is_same || group.architecture.empty() || wanted.architecture.empty()) &&
                 loose_name(key.name, group.vendor) == wanted.name) {
        Nearest& best = is_same || group.architecture.empty() ? own : namesakes[group.architecture];
        best.offer(row,
                   differences + (key.name != device.name) + (is_same ? 0 : kArchitectureUnknown));
        spellings.push_back(&row);
      }
    }
    // Several chips can share a name, and then it says nothing.
    if (namesakes.size() == 1) own.offer(*namesakes.begin()->second.row, kArchitectureUnknown);
    if (const Row* row = own.row != nullptr ? own.row : vendor.row) {
      filed = row->key.device;
      if (!device.architecture.empty()) filed.architecture = device.architecture;
    }
  }

  bool is_wrong(const Table& table, const Values& values, const Sizes& sizes) const {
    const auto is_asked = [&](const Sizes& passed) {
      return !sizes.empty() && completed(table, passed) == completed(table, sizes);
    };
    return std::any_of(spellings.begin(), spellings.end(), [&](const Row* row) {
      const auto wrong = row->wrong.find(values);
      return wrong != row->wrong.end() &&
             std::none_of(wrong->second.begin(), wrong->second.end(), is_asked);
    });
  }

  // Whether nothing was right at such sizes.
  bool is_all_wrong(const Table& table, const Sizes& sizes) const {
    const auto rules_out = [&](const Row& row) {
      if (sizes.empty() || row.divisors.empty()) return false;
      const Sizes asked = completed(table, sizes);
      const auto is_tuned = [&](const auto& one) { return completed(table, one.first) == asked; };
      return !divide(row.divisors, asked) &&
             std::none_of(row.problems.begin(), row.problems.end(), is_tuned);
    };
    if (!spellings.empty()) {
      return std::any_of(spellings.begin(), spellings.end(),
                         [&](const Row* row) { return rules_out(*row); });
    }
    // What goes wrong on every tuned device is the kernel's fault, so it does on the others too.
    const auto is_device = [](const Row& row) { return row.key.level == Level::kDevice; };
    return std::any_of(table.rows.begin(), table.rows.end(), is_device) &&
           std::all_of(table.rows.begin(), table.rows.end(),
                       [&](const Row& row) { return !is_device(row) || rules_out(row); });
  }

  // With the defaults of those that are left out.
  Sizes completed(const Table& table, const Sizes& sizes) const {
    return RowTest(table, {filed}, {sizes}).sizes();
  }
};

// The row's problems, the most similar first. Tiles that just fill the device at one size can leave
// half of it idle at a like size, so the first few are ordered by their cost at these sizes too.
inline auto ranked_problems(const Row& row, RowTest& test) {
  constexpr std::size_t kCosted = 6;
  constexpr double kDistancePerDoubling = 48;
  std::vector<std::pair<double, const std::pair<const Sizes, Values>*>> ranked;
  ranked.reserve(row.problems.size());
  for (const auto& problem : row.problems)
    ranked.emplace_back(distance(problem.first, test.sizes()), &problem);
  // With g++ 12's library, stable_sort makes a recent clang warn in the user's build.
  const auto is_ahead = [](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : a.second->first < b.second->first;
  };
  std::sort(ranked.begin(), ranked.end(), is_ahead);
  // What was measured at the very sizes beats any guess.
  const auto first = ranked.begin() + (!ranked.empty() && ranked[0].first == 0 ? 1 : 0);
  const auto end = ranked.begin() + static_cast<std::ptrdiff_t>(std::min(kCosted, ranked.size()));
  for (auto next = first; next != end; ++next) {
    const std::int64_t cost = test.cost_of(next->second->second);
    if (cost == 0) return ranked;
    next->first += kDistancePerDoubling * std::log2(static_cast<double>(cost));
  }
  std::sort(first, end, is_ahead);
  return ranked;
}

// Collects the distinct rows that suit a request.
class Choices {
 public:
  Choices(const Table& table, const Device& device, const Request& request, std::size_t most)
      : table_(table), request_(request), most_(most), above_(table, device) {
    if (above_.is_all_wrong(table, request.sizes)) return;
    add_all_of(above_.own.row, Level::kDevice);
    add_all_of(above_.architecture.row, Level::kArchitecture);
    if (above_.architecture.row == nullptr && above_.neighbour.row != nullptr) {
      add_nearest_problems();
      add_all_of(above_.neighbour.row, Level::kVendor);
    }
    add_all_of(above_.vendor.row, Level::kVendor);
    add_all_of(above_.type.row, Level::kGlobal);
    add_all_of(above_.global.row, Level::kGlobal);
    if (!found.empty() || above_.global.row == nullptr) return;
    for (const Row& row : table.rows) add_all_of(&row, Level::kGlobal, true);
  }

  std::vector<Choice> found;

 private:
  static constexpr std::size_t kLeadingProblems = 3;

  // Another architecture's rows may be too large.
  RowTest test_for(Level level, bool is_neighbour) const {
    return {table_,
            {above_.filed},
            is_neighbour ? for_small_device(above_.filed, request_) : request_,
            level == Level::kDevice};
  }

  // False if the values do not suit.
  bool add(const Row& row, Level level, RowTest& test, const Values& values,
           const Sizes& tuned_for = {}) {
    const auto is_same = [&](const Choice& other) { return other.values == values; };
    if (found.size() == most_ || std::any_of(found.begin(), found.end(), is_same)) return true;
    if (!test.suits(values) || above_.is_wrong(table_, values, request_.sizes)) return false;
    found.push_back(choice_of(values, level, tuned_for, row.slight));
    return true;
  }

  // With `passes_over`, one that does not suit makes room for another.
  void add_problems(const Row& row, Level level, RowTest& test, bool passes_over) {
    const std::size_t before = found.size();
    std::size_t tried = 0;
    for (const auto& [rank, problem] : ranked_problems(row, test)) {
      if ((passes_over ? found.size() - before : tried++) >= kLeadingProblems) return;
      add(row, level, test, problem->second, problem->first);
      if (found.size() == most_) return;
    }
  }

  // A neighbour's rows by problem may need what the device lacks. Those of a wider group then serve
  // these sizes better than a row for all sizes does.
  void add_nearest_problems() {
    const std::size_t before = found.size();
    for (const Row* row :
         {above_.neighbour.row, above_.vendor.row, above_.type.row, above_.global.row}) {
      if (row == nullptr) continue;
      if (request_.sizes.empty() || row->problems.empty() || found.size() > before) return;
      const Level level = std::max(row->key.level, Level::kVendor);
      RowTest test = test_for(level, row == above_.neighbour.row);
      add_problems(*row, level, test, false);
    }
  }

  // With sizes, its rows for the most similar problems lead its overall row and its shortlist.
  void add_all_of(const Row* row, Level level, bool is_last_resort = false) {
    if (row == nullptr || found.size() >= most_) return;
    // An architecture's shortlist is chosen for its neighbours.
    const bool is_neighbour = row == above_.neighbour.row && !is_last_resort;
    RowTest test = test_for(level, is_neighbour);
    if (!request_.sizes.empty() && !is_neighbour) add_problems(*row, level, test, true);
    const bool is_served =
        (is_neighbour && !row->shortlist.empty()) || add(*row, level, test, row->values);
    if (!is_served && request_.sizes.empty()) add_problems(*row, level, test, !is_neighbour);
    for (const Values& values : row->shortlist) add(*row, level, test, values);
  }

  Choice choice_of(const Values& values, Level level, const Sizes& tuned_for, bool slight) const {
    Choice choice{{{}, level}, {}, values, tuned_for, slight};
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::string& name = table_.parameter_names.at(i);
      choice.texts.emplace_hint(choice.texts.end(), name, value_text(values[i]));
      if (kind_of(values[i]) <= ValueKind::kBoolean) {
        choice.parameters.emplace_hint(choice.parameters.end(), name,
                                       Term::of_value(values[i]).bits);
      }
    }
    return choice;
  }

  const Table& table_;
  const Request& request_;
  std::size_t most_;
  RowsAbove above_;
};

}  // namespace detail

// The distinct rows that suit the device and the request, in the order to try them: the device's
// own, then the defaults of its architecture, of the nearest one if that is unknown, of its vendor,
// of its type and of all, each with its shortlist. Failing those, any row of the table that will
// do.
inline std::vector<Choice> choices(const Table& table, const Device& device,
                                   const Request& request = {}, std::size_t most = SIZE_MAX) {
  return detail::Choices(table, device, request, most).found;
}

// Whether these values gave a wrong answer on the device and have not passed at these sizes, or
// nothing was right at such sizes.
inline bool is_known_wrong(const Table& table, const Device& device, const Values& values,
                           const Sizes& sizes) {
  const detail::RowsAbove above(table, device);
  return above.is_wrong(table, values, sizes) || above.is_all_wrong(table, sizes);
}

// The first of the choices.
inline std::optional<Choice> lookup(const Table& table, const Device& device,
                                    const Request& request) {
  std::vector<Choice> all = choices(table, device, request, 1);
  return all.empty() ? std::nullopt : std::optional(std::move(all.front()));
}

inline std::optional<Match> lookup(const Table& table, const Device& device) {
  return lookup(table, device, Request());
}

// Null if there is none of that family and precision.
inline const Table* find_table(const Tables& tables, std::string_view family, Precision precision) {
  for (const Table* table : tables) {
    if (table->family == family && table->precision == precision) return table;
  }
  return nullptr;
}

// The request, with the rows of the families that the table borrows from. `table_of` takes such a
// family's name, and gives its table or null.
template <typename TableOf>
Request with_borrowed(const Table& table, const Device& device, Request request, TableOf table_of) {
  const Request limits{{}, request.max_work_group, request.local_memory, request.extensions};
  for (const auto& [word, family] : table.requirements.lines()) {
    const Table* lender = word == "borrows from" ? table_of(family) : nullptr;
    const auto row = lender != nullptr ? lookup(*lender, device, limits) : std::nullopt;
    for (std::size_t i = 0; row && i < row->values.size(); ++i) {
      request.borrowed.emplace(lender->parameter_names[i], row->values[i]);
    }
  }
  return request;
}

inline std::optional<Choice> lookup(const Tables& tables, std::string_view family,
                                    Precision precision, const Device& device,
                                    const Request& request) {
  const auto table_of = [&](std::string_view name) { return find_table(tables, name, precision); };
  const Table* table = table_of(family);
  if (table == nullptr) return std::nullopt;
  return lookup(*table, device, with_borrowed(*table, device, request, table_of));
}

inline std::optional<Match> lookup(const Tables& tables, std::string_view family,
                                   Precision precision, const Device& device) {
  return lookup(tables, family, precision, device, Request());
}

}  // namespace v3
}  // namespace hone::database

#endif
