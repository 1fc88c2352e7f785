#include "clblast/result_json.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "tables/run.hpp"

namespace hone {
namespace {

// Follows the parser's events. A result is {"time": t, "parameters": {...}} or ["1,2,3", t].
class SectionBuilder {
 public:
  SectionBuilder(const std::string& origin, bool is_database,
                 const std::function<void(ClblastSection)>& take)
      : origin_(origin), is_database_(is_database), take_(take) {}

  bool null() { return other(); }
  bool boolean(bool /*value*/) { return other(); }
  bool binary(nlohmann::json::binary_t& /*value*/) { return other(); }
  bool number_integer(std::int64_t value) { return number(static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) { return number(static_cast<double>(value)); }
  bool number_float(double value, const std::string& /*text*/) { return number(value); }
  bool start_object(std::size_t /*size*/) { return open(false); }
  bool start_array(std::size_t /*size*/) { return open(true); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(std::string& name) {
    frames_.back().key = name;
    return true;
  }

  bool string(std::string& text) {
    const Slot slot = next_slot();
    if (slot == Slot::kField) {
      set_field(text);
    } else if (slot == Slot::kName) {
      add_name(text);
    } else if (slot == Slot::kKernel) {
      if (section_.fields.try_emplace("kernel", text).first->second != text) {
        fail("the results are of different kernels");
      }
    } else if (slot == Slot::kJoinedValues) {
      add_joined(text);
    } else if (slot != Slot::kIgnored) {
      refuse(slot);
    }
    return true;
  }

  bool parse_error(std::size_t /*offset*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    throw Error("{}: not valid JSON: {}", origin_,
                printable(message.substr(message.find("] ") + 2, 200)));
  }

 private:
  // What a value means, given where it stands.
  enum class Slot {
    kIgnored,
    kDatabase,
    kSections,
    kSection,
    kField,
    kNames,
    kName,
    kResults,
    kResult,
    kKernel,
    kTime,
    kJoinedValues,
    kParameters,
    kValue
  };

  struct Frame {
    Slot slot;
    bool is_list;
    std::size_t count = 0;
    std::string key;
  };

  Slot next_slot() {
    if (frames_.empty()) return is_database_ ? Slot::kDatabase : Slot::kSection;
    Frame& parent = frames_.back();
    ++parent.count;
    switch (parent.slot) {
      case Slot::kParameters:
        return Slot::kValue;
      case Slot::kDatabase:
        return parent.key == "sections" ? Slot::kSections : Slot::kIgnored;
      case Slot::kSections:
        return Slot::kSection;
      case Slot::kSection:
        if (parent.key == "results") return Slot::kResults;
        return parent.key == "parameter_names" ? Slot::kNames : Slot::kField;
      case Slot::kNames:
        return Slot::kName;
      case Slot::kResults:
        return Slot::kResult;
      case Slot::kResult:
        if (parent.is_list) return parent.count == 1 ? Slot::kJoinedValues : Slot::kTime;
        if (parent.key == "time") return Slot::kTime;
        if (parent.key == "parameters") return Slot::kParameters;
        return parent.key == "kernel" ? Slot::kKernel : Slot::kIgnored;
      default:
        return Slot::kIgnored;
    }
  }

  std::string place() const {
    std::string path;
    for (const Frame& frame : frames_) {
      path += frame.is_list ? fmt::format("[{}]", frame.count - 1) : "." + frame.key.substr(0, 100);
    }
    return path.empty() ? origin_ : fmt::format("{}: {}", origin_, printable(path.substr(1)));
  }

  [[noreturn]] void fail(std::string_view cause) const { throw Error("{}: {}", place(), cause); }

  static bool is_list(Slot slot) {
    return slot == Slot::kSections || slot == Slot::kNames || slot == Slot::kResults;
  }

  static bool is_object(Slot slot) {
    return slot == Slot::kDatabase || slot == Slot::kSection || slot == Slot::kParameters;
  }

  [[noreturn]] void refuse(Slot slot) const {
    if (is_list(slot)) fail("expected a list");
    if (is_object(slot) || slot == Slot::kResult) fail("expected an object");
    fail(slot == Slot::kTime || slot == Slot::kValue ? "expected a number" : "expected a string");
  }

  bool other() {
    const Slot slot = next_slot();
    if (slot != Slot::kIgnored && slot != Slot::kField) refuse(slot);
    return true;
  }

  bool number(double value) {
    const Slot slot = next_slot();
    if (slot == Slot::kValue) {
      add_named(frames_.back().key, value);
    } else if (slot == Slot::kTime) {
      if (time_) fail("the result has two times");
      time_ = value;
    } else if (slot == Slot::kField) {
      set_field(fmt::format("{}", value));
    } else if (slot != Slot::kIgnored) {
      refuse(slot);
    }
    return true;
  }

  bool open(bool as_list) {
    const Slot slot = next_slot();
    const bool takes_any = slot == Slot::kIgnored || slot == Slot::kField || slot == Slot::kResult;
    if (!takes_any && !(as_list ? is_list(slot) : is_object(slot))) refuse(slot);
    if (frames_.size() == kMaxJsonDepth) {
      throw Error("{}: nested deeper than the limit of {} levels", origin_, kMaxJsonDepth);
    }
    if (slot == Slot::kResults && std::exchange(section_.has_results, true)) {
      fail("the key is given twice");
    }
    has_sections_ = has_sections_ || slot == Slot::kSections;
    frames_.push_back({slot, as_list, 0, {}});
    return true;
  }

  bool close() {
    const Slot slot = frames_.back().slot;
    frames_.pop_back();
    if (slot == Slot::kResult) finish_result();
    if (slot == Slot::kDatabase && !has_sections_) fail("'sections' is missing");
    if (slot == Slot::kSection) {
      section_.place = place();
      if (section_.values.size() != section_.times.size() * section_.names.size()) {
        fail("the results do not have one value for each parameter");
      }
      take_(std::exchange(section_, {}));
    }
    return true;
  }

  void set_field(const std::string& text) {
    if (!section_.fields.emplace(frames_.back().key, text).second) fail("the key is given twice");
  }

  void add_name(const std::string& name) {
    if (!is_identifier(name)) fail("expected a name of letters, digits and underscores");
    if (std::ranges::count(section_.names, name) > 0) fail("the parameter is named twice");
    if (section_.names.size() == kMaxTableParameters) {
      fail(fmt::format("more than the limit of {} parameters", kMaxTableParameters));
    }
    section_.names.push_back(name);
  }

  void add_named(const std::string& name, double value) {
    constexpr double kLargestExact = 9007199254740992.0;
    if (value < 0 || value >= kLargestExact || value != std::floor(value)) {
      fail("expected a whole number from 0 to 2^53");
    }
    const std::vector<std::string>& names = section_.names;
    std::size_t column = frames_.back().count - 1;
    if (column >= names.size() || names[column] != name) {
      column = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    }
    if (column == names.size()) {
      if (!section_.times.empty()) fail("the first result has no such parameter");
      add_name(name);
    }
    if (row_.size() < names.size()) row_.resize(names.size(), kUnset);
    if (row_[column] != kUnset) fail("the parameter is given twice");
    row_[column] = static_cast<std::int64_t>(value);
  }

  void add_joined(const std::string& text) {
    if (std::ranges::count(text, ',') >= std::int64_t{kMaxTableParameters}) {
      fail(fmt::format("more than the limit of {} parameters", kMaxTableParameters));
    }
    for (const std::string& part : split(text, ',')) {
      const auto value = parse_integer(trim(part));
      if (!value || *value < 0) fail("expected whole numbers with commas between them");
      row_.push_back(*value);
    }
  }

  void finish_result() {
    if (!time_) fail("'time' is missing");
    if (row_.empty()) fail("'parameters' is missing");
    const std::size_t width =
        section_.times.empty() ? row_.size() : section_.values.size() / section_.times.size();
    if (row_.size() != width || std::ranges::count(row_, kUnset) > 0) {
      fail("the result does not have one value for each parameter");
    }
    section_.values.insert(section_.values.end(), row_.begin(), row_.end());
    section_.times.push_back(*time_);
    row_.clear();
    time_.reset();
  }

  static constexpr std::int64_t kUnset = -1;

  const std::string& origin_;
  bool is_database_;
  const std::function<void(ClblastSection)>& take_;
  bool has_sections_ = false;
  std::vector<Frame> frames_;
  ClblastSection section_;
  Configuration row_;
  std::optional<double> time_;
};

}  // namespace

void read_clblast_sections(std::string_view text, const std::string& origin, bool is_database,
                           const std::function<void(ClblastSection)>& take) {
  if (trim(text).empty()) throw Error("{}: the file is empty", origin);
  SectionBuilder builder(origin, is_database, take);
  nlohmann::json::sax_parse(text, &builder);
}

}  // namespace hone
