#include "base/json.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <limits>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {
namespace {

using nlohmann::json;
using nlohmann::ordered_json;

// Builds the document while enforcing what the library's own builder lets pass.
class CheckedBuilder {
 public:
  CheckedBuilder(json& root, const std::string& origin) : origin_(origin), last_(&root) {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(json::number_integer_t value) { return add(value); }
  bool number_unsigned(json::number_unsigned_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(std::string& value) { return add(value); }
  static bool binary(json::binary_t& /*value*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(json::object()); }
  bool start_array(std::size_t /*size*/) { return open(json::array()); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(std::string& name) {
    const auto [member, is_new] = open_.back()->get_ref<json::object_t&>().try_emplace(name);
    if (!is_new) throw Error("{}: the key '{}' is given twice", origin_, printable(name));
    last_ = &member->second;
    return true;
  }

  bool parse_error(std::size_t /*offset*/, const std::string& /*token*/,
                   const json::exception& error) {
    const std::string_view message = error.what();
    throw Error("{}: not valid JSON: {}", origin_,
                printable(message.substr(message.find("] ") + 2, 200)));
  }

 private:
  bool add(json value) {
    if (!open_.empty() && open_.back()->is_array()) last_ = &open_.back()->emplace_back();
    *last_ = std::move(value);
    return true;
  }

  bool open(json container) {
    if (open_.size() == kMaxJsonDepth) {
      throw Error("{}: nested deeper than the limit of {} levels", origin_, kMaxJsonDepth);
    }
    add(std::move(container));
    open_.push_back(last_);
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  const std::string& origin_;
  std::vector<json*> open_;
  json* last_;
};

// Searched for only when there is an error to report, so that reading costs nothing for it.
std::optional<std::string> path_to(const json& from, const json* wanted) {
  if (&from == wanted) return "";
  if (!from.is_structured()) return std::nullopt;
  for (const auto& item : from.items()) {
    if (const auto rest = path_to(item.value(), wanted)) {
      return fmt::format(fmt::runtime(from.is_array() ? "[{}]{}" : ".{}{}"), item.key(), *rest);
    }
  }
  return std::nullopt;
}

std::string on_one_line(const ordered_json& value) {
  return value.dump(-1, ' ', false, ordered_json::error_handler_t::replace);
}

void write_pretty(const ordered_json& value, std::size_t depth, bool in_list, std::string& text) {
  constexpr std::size_t kLongestLine = 80;
  const bool has_objects =
      value.is_structured() && std::any_of(value.begin(), value.end(), [](const auto& item) {
        return item.is_object() || (item.is_array() && !item.empty() && item[0].is_object());
      });
  if (!has_objects) {
    const std::string line = on_one_line(value);
    if (!value.is_structured() || (in_list && depth > 1) || line.size() <= kLongestLine) {
      text += line;
      return;
    }
  }
  text += value.is_array() ? '[' : '{';
  const char* separator = "\n";
  for (const auto& item : value.items()) {
    text += std::exchange(separator, ",\n");
    text.append(2 * depth + 2, ' ');
    if (value.is_object()) text += on_one_line(item.key()) + ": ";
    write_pretty(item.value(), depth + 1, value.is_array(), text);
  }
  text += '\n';
  text.append(2 * depth, ' ');
  text += value.is_array() ? ']' : '}';
}

}  // namespace

struct JsonValue::Document {
  json root;
  std::string origin;
};

JsonValue::JsonValue(std::shared_ptr<const Document> document, const json* node)
    : document_(std::move(document)), node_(node) {}

JsonValue JsonValue::parse(std::string_view text, std::string origin, std::size_t most_values) {
  if (trim(text).empty()) throw Error("{}: the file is empty", origin);
  // Commas bound the count from the text alone, so a refusal comes before any memory is spent.
  if (static_cast<std::size_t>(std::count_if(text.begin(), text.end(), [](char c) {
        return c == ',' || c == '[' || c == '{';
      })) > most_values) {
    throw Error("{}: more than the limit of {} values", origin, most_values);
  }
  auto document = std::make_shared<Document>();
  document->origin = std::move(origin);
  CheckedBuilder builder(document->root, document->origin);
  json::sax_parse(text, &builder);
  return {document, &document->root};
}

JsonValue JsonValue::operator[](std::string_view key) const {
  if (auto member = find(key)) return std::move(*member);
  fail(fmt::format("'{}' is missing", key));
}

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
  if (!is_object()) fail("expected an object");
  const auto member = node_->find(key);
  if (member == node_->end() || member->is_null()) return std::nullopt;
  return JsonValue(document_, &*member);
}

std::vector<JsonValue> JsonValue::items() const {
  if (!is_list()) fail("expected a list");
  std::vector<JsonValue> values;
  values.reserve(node_->size());
  for (const json& item : *node_) values.push_back({document_, &item});
  return values;
}

std::vector<std::pair<std::string, JsonValue>> JsonValue::members() const {
  if (!is_object()) fail("expected an object");
  std::vector<std::pair<std::string, JsonValue>> values;
  for (const auto& [key, value] : node_->get_ref<const json::object_t&>()) {
    values.emplace_back(key, JsonValue(document_, &value));
  }
  return values;
}

void JsonValue::allow_keys(std::initializer_list<std::string_view> keys) const {
  for (const auto& member : members()) {
    if (std::find(keys.begin(), keys.end(), member.first) == keys.end()) {
      fail(unknown_name("key", member.first, {keys.begin(), keys.end()}));
    }
  }
}

bool JsonValue::is_text() const {
  return node_->is_string();
}

bool JsonValue::is_list() const {
  return node_->is_array();
}

bool JsonValue::is_object() const {
  return node_->is_object();
}

bool JsonValue::is_boolean() const {
  return node_->is_boolean();
}

bool JsonValue::is_number() const {
  return node_->is_number();
}

bool JsonValue::is_real() const {
  return node_->is_number_float();
}

const std::string& JsonValue::text() const {
  if (!is_text()) fail("expected a string");
  return node_->get_ref<const std::string&>();
}

bool JsonValue::boolean() const {
  if (!node_->is_boolean()) fail("expected true or false");
  return node_->get<bool>();
}

double JsonValue::real() const {
  if (!node_->is_number()) fail("expected a number");
  return node_->get<double>();
}

std::int64_t JsonValue::integer() const {
  constexpr double kLargestExact = 9007199254740992.0;
  // Other programs write 8 as 8.0.
  if (node_->is_number_float() && std::abs(real()) < kLargestExact &&
      real() == std::floor(real())) {
    return static_cast<std::int64_t>(real());
  }
  if (!node_->is_number_integer()) fail("expected a whole number of at most 63 bits");
  if (node_->is_number_unsigned() &&
      node_->get<std::uint64_t>() > std::numeric_limits<std::int64_t>::max()) {
    fail("the number is too large");
  }
  return node_->get<std::int64_t>();
}

std::int64_t JsonValue::integer(std::int64_t least, std::int64_t most) const {
  const std::int64_t value = integer();
  if (value < least || value > most) fail(fmt::format("{} is not in {} to {}", value, least, most));
  return value;
}

std::vector<std::string> JsonValue::texts() const {
  std::vector<std::string> values;
  for (const JsonValue& item : items()) values.push_back(item.text());
  return values;
}

std::vector<std::int64_t> JsonValue::integers() const {
  std::vector<std::int64_t> values;
  for (const JsonValue& item : items()) values.push_back(item.integer());
  return values;
}

NamedValues JsonValue::named_integers() const {
  NamedValues values;
  for (const auto& [name, value] : members()) values[name] = value.integer();
  return values;
}

std::int64_t JsonValue::value() const {
  if (is_boolean()) return boolean_value(boolean());
  if (node_->is_number_integer()) return integer(1 - kFirstCode, kFirstCode - 1);
  if (!is_text() && !is_real()) fail("expected a number, a string, true or false");
  try {
    return is_text() ? text_value(text()) : number_value(real());
  } catch (const Error& error) {
    fail(error.what());
  }
}

Configuration JsonValue::values() const {
  Configuration read;
  for (const JsonValue& item : items()) read.push_back(item.value());
  return read;
}

NamedValues JsonValue::named_values() const {
  NamedValues read;
  for (const auto& [name, member] : members()) read[name] = member.value();
  return read;
}

std::string JsonValue::line() const {
  return node_->dump();
}

std::string JsonValue::text_or(std::string_view key, std::string_view fallback) const {
  const auto member = find(key);
  return member ? member->text() : std::string(fallback);
}

std::vector<JsonValue> JsonValue::items_of(std::string_view key) const {
  const auto member = find(key);
  return member ? member->items() : std::vector<JsonValue>();
}

std::vector<std::pair<std::string, JsonValue>> JsonValue::members_of(std::string_view key) const {
  const auto member = find(key);
  return member ? member->members() : std::vector<std::pair<std::string, JsonValue>>();
}

std::string JsonValue::place() const {
  const std::string path = path_to(document_->root, node_).value_or("");
  if (path.empty()) return document_->origin;
  return fmt::format("{}: {}", document_->origin, printable(path.substr(path[0] == '.' ? 1 : 0)));
}

void JsonValue::fail(std::string_view cause) const {
  throw Error("{}: {}", place(), cause);
}

Json::Json() : value_(std::make_unique<ordered_json>()) {}
Json::Json(bool value) : value_(std::make_unique<ordered_json>(value)) {}

Json::Json(std::int64_t value) : value_(std::make_unique<ordered_json>(value)) {}

Json::Json(double value) : value_(std::make_unique<ordered_json>(value)) {}
Json::Json(const char* value) : Json(std::string(value)) {}
Json::Json(std::string_view value) : Json(std::string(value)) {}
Json::Json(const std::string& value) : value_(std::make_unique<ordered_json>(value)) {}
Json::Json(const Json& other) : value_(std::make_unique<ordered_json>(*other.value_)) {}
Json::Json(Json&& other) noexcept = default;
Json::~Json() = default;

Json::Json(const NamedValues& values) : Json(object()) {
  for (const auto& [name, code] : values) set(name, value(code));
}

Json::Json(const Configuration& values) : Json(list()) {
  for (const std::int64_t code : values) add(value(code));
}

Json Json::value(std::int64_t value) {
  const ValueKind kind = kind_of(value);
  if (kind == ValueKind::kBoolean) return value == boolean_value(true);
  if (kind == ValueKind::kText) return value_text(value);
  if (kind == ValueKind::kFraction) return value_number(value);
  return value;
}

Json& Json::operator=(Json other) noexcept {
  value_.swap(other.value_);
  return *this;
}

Json Json::list() {
  Json made;
  *made.value_ = ordered_json::array();
  return made;
}

Json Json::object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  Json made;
  *made.value_ = ordered_json::object();
  for (const auto& [key, value] : members) made.set(key, value);
  return made;
}

void Json::add(Json item) {
  value_->push_back(std::move(*item.value_));
}

void Json::set(std::string_view key, Json value) {
  (*value_)[std::string(key)] = std::move(*value.value_);
}

std::string Json::line() const {
  return on_one_line(*value_);
}

std::string Json::pretty() const {
  std::string text;
  write_pretty(*value_, 0, false, text);
  return text + '\n';
}

}  // namespace hone
