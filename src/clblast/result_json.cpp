#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "clblast/result_reader.hpp"

namespace hone {
namespace {

// Follows the parser's events. A result is {"time": t, "parameters": {...}} or ["1,2,3", t].
class SectionBuilder {
 public:
  SectionBuilder(const std::string& origin, bool is_database,
                 const std::function<void(ClblastSection)>& take)
      : origin_(origin), top_(is_database ? 2 : 0), take_(take) {}

  bool null() { return add(nullptr, std::nullopt); }
  bool boolean(bool /*value*/) { return null(); }
  bool binary(nlohmann::json::binary_t& /*value*/) { return null(); }
  bool number_integer(std::int64_t value) { return add(nullptr, static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) { return add(nullptr, static_cast<double>(value)); }
  bool number_float(double value, const std::string& /*text*/) { return add(nullptr, value); }
  bool string(std::string& text) { return add(&text, std::nullopt); }
  bool start_object(std::size_t /*size*/) { return open(false); }
  bool start_array(std::size_t /*size*/) { return open(true); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(std::string& name) {
    frames_.back().key = name;
    return true;
  }

  bool parse_error(std::size_t /*offset*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    throw Error("{}: not valid JSON: {}", origin_,
                printable(message.substr(message.find("] ") + 2, 200)));
  }

 private:
  // An object or a list that is open.
  struct Frame {
    bool is_list;
    std::size_t count = 0;
    std::string key = {};
  };

  // Whether the next value lies `depth` levels below the key `name` of a section.
  bool is_at(std::string_view name, std::size_t depth) const {
    return frames_.size() == top_ + 1 + depth && is_in_sections() && frames_[top_].key == name;
  }

  bool is_in_sections() const {
    return top_ == 0 || (!frames_.empty() && frames_[0].key == "sections");
  }

  std::string place() const {
    std::string path;
    for (const Frame& frame : frames_) {
      path += frame.is_list ? fmt::format("[{}]", frame.count - 1) : "." + frame.key.substr(0, 100);
    }
    return path.empty() ? origin_ : fmt::format("{}: {}", origin_, printable(path.substr(1)));
  }

  [[noreturn]] void fail(std::string_view cause) const { throw Error("{}: {}", place(), cause); }

  bool add(const std::string* text, std::optional<double> number) {
    if (!frames_.empty()) ++frames_.back().count;
    const auto as_number = [&] {
      if (!number) fail("expected a number");
      return *number;
    };
    const auto as_text = [&]() -> const std::string& {
      if (text == nullptr) fail("expected a string");
      return *text;
    };
    if (is_at("results", 3) && frames_[top_ + 2].key == "parameters") {
      add_named(frames_.back().key, as_number());
    } else if (is_at("results", 2)) {
      const Frame& result = frames_.back();
      if (result.is_list && result.count == 1) {
        add_joined(as_text());
      } else if (result.is_list || result.key == "time") {
        if (std::exchange(time_, as_number())) fail("the result has two times");
      } else if (result.key == "kernel" &&
                 section_.fields.try_emplace("kernel", as_text()).first->second != as_text()) {
        fail("the results are of different kernels");
      }
    } else if (is_at("parameter_names", 1)) {
      add_name(as_text());
    } else if (frames_.empty() || is_at("results", 1) ||
               (frames_.size() <= top_ && is_in_sections())) {
      fail("expected an object");
    } else if (frames_.size() == top_ + 1 && is_in_sections() && (text != nullptr || number) &&
               !section_.fields
                    .emplace(frames_.back().key, number ? fmt::format("{}", *number) : *text)
                    .second) {
      fail("the key is given twice");
    }
    return true;
  }

  bool open(bool is_list) {
    if (!frames_.empty()) ++frames_.back().count;
    if (frames_.size() == kMaxJsonDepth) {
      throw Error("{}: nested deeper than the limit of {} levels", origin_, kMaxJsonDepth);
    }
    if (is_list && (frames_.empty() || (frames_.size() == top_ && is_in_sections())))
      fail("expected an object");
    if (is_at("results", 0) && std::exchange(section_.has_results, true))
      fail("the key is given twice");
    has_sections_ = has_sections_ || is_in_sections();
    frames_.push_back({is_list});
    return true;
  }

  bool close() {
    frames_.pop_back();
    if (is_at("results", 1)) finish_result();
    if (frames_.empty() && !has_sections_) fail("'sections' is missing");
    if (frames_.size() != top_ || !is_in_sections()) return true;
    section_.place = place();
    if (section_.values.size() != section_.times.size() * section_.names.size()) {
      fail("the results do not have one value for each parameter");
    }
    take_(std::exchange(section_, {}));
    return true;
  }

  void limit_parameters(std::size_t count) const {
    if (count > kMaxTableParameters)
      fail(fmt::format("more than the limit of {} parameters", kMaxTableParameters));
  }

  void add_name(const std::string& name) {
    if (!is_identifier(name)) fail("expected a name of letters, digits and underscores");
    if (std::ranges::count(section_.names, name) > 0) fail("the parameter is named twice");
    limit_parameters(section_.names.size() + 1);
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
    limit_parameters(static_cast<std::size_t>(std::ranges::count(text, ',')) + 1);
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
  std::size_t top_;  // how many frames lie around a section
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
