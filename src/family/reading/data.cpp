#include <algorithm>

#include "base/text.hpp"
#include "family/reading/description_reader.hpp"

namespace hone {

namespace {

std::complex<double> scalar_from(const JsonValue& json) {
  if (!json.is_list()) return json.real();
  const std::vector<JsonValue> parts = json.items();
  if (parts.size() != 2) json.fail("expected a number, or [real, imaginary]");
  return {parts[0].real(), parts[1].real()};
}

// The position of the key's text among `names`; the first if it is left out.
std::size_t choice_of(const JsonValue& json, std::string_view key,
                      const std::vector<std::string>& names) {
  const std::string given = lower_case(json.text_or(key, names[0]));
  const auto found = std::find(names.begin(), names.end(), given);
  if (found == names.end()) json[key].fail(unknown_name(key, given, names));
  return static_cast<std::size_t>(found - names.begin());
}

}  // namespace

void DescriptionReader::read_data(const JsonValue& json) {
  for (const JsonValue& race : json.items_of("race_sizes")) {
    NamedValues sizes = family_.sizes;
    for (const auto& [name, size] : race.members()) {
      if (!sizes.contains(name)) size.fail("the family has no such size");
      sizes[name] = size.integer(1, kLargestValue);
    }
    family_.race_sizes.push_back(std::move(sizes));
    if (family_.race_sizes.size() > 16) race.fail("over the limit of 16 race sizes");
  }
  for (const auto& [name, scalar] : json.members_of("scalars")) {
    claim_name(name, scalar);
    family_.scalars[name] = scalar_from(scalar);
  }
  for (const auto& [name, entry] : json["buffers"].members()) {
    claim_name(name, entry);
    entry.allow_keys({"elements", "role", "fill", "integers_below"});
    BufferSpec& buffer = family_.buffers.emplace_back();
    buffer.name = name;
    buffer.elements = constant(entry["elements"]);
    buffer.role = BufferSpec::Role(choice_of(entry, "role", {"input", "output", "scratch"}));
    buffer.fill =
        BufferSpec::Fill(choice_of(entry, "fill", {"random", "zero", "diagonally_dominant"}));
    if (const auto limit = entry.find("integers_below")) buffer.integers_below = constant(*limit);
  }
  if (std::none_of(family_.buffers.begin(), family_.buffers.end(), [](const BufferSpec& buffer) {
        return buffer.role == BufferSpec::Role::kOutput;
      })) {
    json["buffers"].fail("no buffer has the role 'output', so nothing could be checked");
  }
}

void DescriptionReader::read_work(const JsonValue& json) {
  json.allow_keys({"bytes", "flops"});
  if (json.members().size() != 1) json.fail("expected either 'bytes' or 'flops'");
  family_.work_is_flops = json.find("flops").has_value();
  family_.work = constant(json.members()[0].second);
}

}  // namespace hone
