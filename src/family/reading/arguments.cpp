#include <charconv>
#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"
#include "family/reading/description_reader.hpp"

namespace hone {
namespace {

// No OpenCL device need take more than 1024 bytes of arguments.
constexpr std::size_t kMaxStructBytes = 4096;
constexpr std::size_t kMaxStructFields = 256;

std::complex<double> scalar_from(const JsonValue& json) {
  if (!json.is_list()) return json.real();
  const std::vector<JsonValue> parts = json.items();
  if (parts.size() != 2) json.fail("expected a number, or [real, imaginary]");
  return {parts[0].real(), parts[1].real()};
}

std::string bytes_from_hex(const JsonValue& json) {
  std::string digits = json.text();
  std::erase(digits, ' ');
  if (digits.empty() || digits.size() % 2 == 1 || digits.size() > 2 * kMaxStructBytes ||
      lower_case(digits).find_first_not_of("0123456789abcdef") != std::string::npos) {
    json.fail(fmt::format("expected 1 to {} pairs of hexadecimal digits", kMaxStructBytes));
  }
  std::string bytes;
  for (std::size_t i = 0; i < digits.size(); i += 2) {
    bytes += static_cast<char>(std::stoi(digits.substr(i, 2), nullptr, 16));
  }
  return bytes;
}

Sampler sampler_from(const JsonValue& json) {
  json.allow_keys({"normalized", "addressing", "filter"});
  const Sampler sampler{
      flag_of(json, "normalized"),
      Sampler::Addressing(choice_of(
          json, "addressing", {"none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"}, 1)),
      choice_of(json, "filter", {"nearest", "linear"}) == 1};
  if (sampler.addressing >= Sampler::Addressing::kRepeat && !sampler.has_normalized_coordinates) {
    json["addressing"].fail("OpenCL repeats only with \"normalized\": true");
  }
  return sampler;
}

}  // namespace

ElementType type_from(const JsonValue& json) {
  const auto type = ElementType::find(lower_case(json.text()));
  if (!type) {
    json.fail(fmt::format("unknown type '{}'; expected one of OpenCL's, such as uchar or float4",
                          printable(json.text().substr(0, 40))));
  }
  return *type;
}

void DescriptionReader::read_scalars(const JsonValue& json) {
  for (const auto& [name, scalar] : json.members_of("scalars")) {
    claim_name(name, "a scalar", scalar);
    if (scalar.is_object()) {
      family_.typed_scalars[name] = typed_scalar(scalar);
    } else {
      family_.scalars[name] = scalar_from(scalar);
    }
  }
}

Argument DescriptionReader::argument(const JsonValue& json) {
  if (json.is_object()) {
    json.allow_keys({"local_bytes", "sampler", "type", "value", "struct", "bytes"});
    if (json.members().size() == 1) {
      if (const auto bytes = json.find("local_bytes")) return LocalArgument{expression(*bytes)};
      if (const auto sampler = json.find("sampler")) return sampler_from(*sampler);
    }
    return typed_scalar(json);
  }
  if (json.is_real() && kind_of(json.value()) != ValueKind::kWhole) {
    json.fail(
        fmt::format(R"(a bare number is passed as an int; write {{"type": "float", "value": {}}})",
                    json.line()));
  }
  const std::string text = text_of(json);
  if (family_.scalars.contains(text) || family_.typed_scalars.contains(text)) {
    return ScalarArgument{text};
  }
  for (std::size_t i = 0; i < family_.buffers.size(); ++i) {
    if (family_.buffers[i].name == text) return BufferArgument{i};
  }
  if (is_identifier(text) && !names_.contains(text)) {
    std::vector<std::string> names;
    names.reserve(names_.size());
    for (const auto& name : names_) names.push_back(name.first);
    json.fail(unknown_name("name", text, names));
  }
  return expression(json);
}

TypedScalar DescriptionReader::typed_scalar(const JsonValue& json) {
  const auto fields = json.find("struct");
  if (!fields) return {{field(json)}, json.find("bytes").has_value()};
  json.allow_keys({"struct"});
  if (fields->items().empty() || fields->items().size() > kMaxStructFields) {
    fields->fail(fmt::format("expected 1 to {} fields", kMaxStructFields));
  }
  TypedScalar scalar{{}, true};
  for (const JsonValue& item : fields->items()) scalar.fields.push_back(field(item));
  return scalar;
}

TypedScalar::Field DescriptionReader::field(const JsonValue& json) {
  if (const auto bytes = json.find("bytes")) {
    json.allow_keys({"bytes"});
    return {{Component::kUchar}, {}, bytes_from_hex(*bytes)};
  }
  json.allow_keys({"type", "value"});
  TypedScalar::Field read{type_from(json["type"]), {}, {}};
  read.bytes.resize(read.type.bytes());
  const JsonValue value = json["value"];
  const std::vector<JsonValue> values =
      value.is_list() ? value.items() : std::vector<JsonValue>(read.type.width, value);
  if (values.size() != read.type.width) {
    value.fail(fmt::format("a {} takes one value, or {}", read.type.name(), read.type.width));
  }
  if (read.type == ElementType{Component::kUlong}) {
    // Expressions end at 63 bits, and masks and seeds do not.
    const std::string text = values[0].is_text() ? values[0].text() : values[0].line();
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc() && end == text.data() + text.size()) {
      std::memcpy(read.bytes.data(), &number, sizeof number);
      return read;
    }
  }
  for (const JsonValue& item : values) read.values.push_back(expression(item));
  return read;
}

}  // namespace hone
