#pragma once

#include <nlohmann/json_fwd.hpp>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/values.hpp"

namespace hone {

inline constexpr int kMaxJsonDepth = 32;
// A parsed value takes up to 100 bytes however short its text, so size alone bounds too little.
inline constexpr std::size_t kMaxJsonValues = 5'000'000;

// A place in a parsed document. Whatever is not as asked throws an Error with the file, the place
// and the cause. Only json.cpp pays for compiling the JSON library.
class JsonValue {
 public:
  // `origin` names the text in errors. A key given twice is an error.
  static JsonValue parse(std::string_view text, std::string origin,
                         std::size_t most_values = kMaxJsonValues);

  JsonValue operator[](std::string_view key) const;
  // Nothing for a key that is missing or null.
  std::optional<JsonValue> find(std::string_view key) const;
  std::vector<JsonValue> items() const;
  // Sorted by key.
  std::vector<std::pair<std::string, JsonValue>> members() const;
  // Refuses other keys, naming the nearest.
  void allow_keys(std::initializer_list<std::string_view> keys) const;

  bool is_text() const;
  bool is_list() const;
  bool is_object() const;
  bool is_boolean() const;
  bool is_number() const;
  // A number that is written with a point or an exponent.
  bool is_real() const;

  const std::string& text() const;
  bool boolean() const;
  double real() const;
  std::int64_t integer() const;
  std::int64_t integer(std::int64_t least, std::int64_t most) const;
  std::vector<std::string> texts() const;
  std::vector<std::int64_t> integers() const;
  NamedValues named_integers() const;
  // Parameters' values, which may also be booleans, texts and fractions: see values.hpp.
  std::int64_t value() const;
  Configuration values() const;
  NamedValues named_values() const;
  // The JSON text, on one line.
  std::string line() const;

  // For keys that may be left out.
  std::string text_or(std::string_view key, std::string_view fallback = {}) const;
  std::vector<JsonValue> items_of(std::string_view key) const;
  std::vector<std::pair<std::string, JsonValue>> members_of(std::string_view key) const;

  // "family.json: launches[0].local"
  std::string place() const;
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  struct Document;
  JsonValue(std::shared_ptr<const Document> document, const nlohmann::json* node);

  std::shared_ptr<const Document> document_;
  const nlohmann::json* node_;
};

// A value to write. Objects keep their keys in the order given.
class Json {
 public:
  Json();  // null
  Json(bool value);
  Json(std::int64_t value);
  template <std::integral Integer>
  Json(Integer value) : Json(static_cast<std::int64_t>(value)) {}
  Json(double value);
  Json(const char* value);
  Json(std::string_view value);
  Json(const std::string& value);
  // These two and value() write a code as the boolean, text or fraction that it stands for.
  Json(const NamedValues& values);
  Json(const Configuration& values);
  template <typename Item>
  Json(const std::vector<Item>& items) : Json(list()) {
    for (const Item& item : items) add(item);
  }
  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(Json other) noexcept;
  ~Json();

  static Json value(std::int64_t value);
  static Json list();
  static Json object(std::initializer_list<std::pair<std::string_view, Json>> members = {});

  void add(Json item);
  void set(std::string_view key, Json value);

  // On one line. Bytes that are not UTF-8 become U+FFFD.
  std::string line() const;
  // Indented, with whatever holds no list of objects on one line where that is short enough.
  std::string pretty() const;

 private:
  std::unique_ptr<nlohmann::ordered_json> value_;
};

}  // namespace hone
