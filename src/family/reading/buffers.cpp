#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "family/data/data_file.hpp"
#include "family/reading/description_reader.hpp"

namespace hone {
namespace {

Fill file_fill(const JsonValue& json) {
  Fill read;
  read.kind = Fill::Kind::kFile;
  read.file = json.text();
  return read;
}

Tolerance tolerance_from(const JsonValue& json) {
  const auto bound = [](const std::optional<JsonValue>& given) {
    if (given && given->real() < 0) given->fail("expected 0 or more");
    return given ? given->real() : 0;
  };
  if (!json.is_object()) return {bound(json), 0, 0};
  json.allow_keys({"relative", "absolute"});
  return {bound(json.find("relative")), 0, bound(json.find("absolute"))};
}

void check_image_type(const JsonValue& json, const BufferSpec& buffer) {
  if (!buffer.type) json.fail("an image needs a 'type', such as uchar4 or float");
  const ElementType type = *buffer.type;
  if (type.width == 3 || type.width > 4 || type.component_bytes() > 4) {
    json["type"].fail("a pixel has 1, 2 or 4 channels, of at most 32 bits each");
  }
  if (buffer.is_normalized && (!type.is_integer() || type.component_bytes() > 2)) {
    json["normalized"].fail("only channels of char, uchar, short or ushort can be normalized");
  }
}

}  // namespace

void DescriptionReader::read_buffers(const JsonValue& json) {
  for (const auto& [name, entry] : json.members()) {
    claim_name(name, "a buffer", entry);
    entry.allow_keys({"elements", "type", "role", "fill", "file", "integers_below", "image",
                      "layout", "normalized", "expected", "tolerance", "compared"});
    BufferSpec& buffer = family_.buffers.emplace_back();
    buffer.name = name;
    buffer.role = BufferSpec::Role(choice_of(entry, "role", {"input", "output", "scratch"}));
    if (const auto type = entry.find("type")) buffer.type = type_from(*type);
    if (const auto given = entry.find("fill")) buffer.fill = fill(*given);
    if (const auto file = entry.find("file")) {
      if (entry.find("fill")) file->fail("give either 'file' or 'fill'");
      buffer.fill = file_fill(*file);
    }
    if (const auto limit = entry.find("integers_below")) {
      buffer.type = buffer.type.value_or(ElementType{Component::kInt});
      if (!buffer.type->is_integer()) limit->fail("it needs a type of integers");
      if (buffer.fill.kind == Fill::Kind::kRandom ||
          buffer.fill.kind == Fill::Kind::kDiagonallyDominant) {
        buffer.fill.kind = Fill::Kind::kRandomBetween;
        buffer.fill.to = expression(fmt::format("min({}, {})", text_of(*limit), INT32_MAX),
                                    family_.scope, *limit);
      }
    }
    if (buffer.fill.kind == Fill::Kind::kDiagonallyDominant && buffer.type &&
        buffer.type->is_integer()) {
      entry["fill"].fail("a diagonally dominant matrix holds real numbers");
    }
    read_length(entry, buffer);
    read_comparison(entry, buffer);
  }
  if (std::ranges::count(family_.buffers, BufferSpec::Role::kOutput, &BufferSpec::role) == 0) {
    json.fail("no buffer has the role 'output', so nothing could be checked");
  }
}

void DescriptionReader::read_length(const JsonValue& json, BufferSpec& buffer) {
  buffer.is_normalized = flag_of(json, "normalized");
  const auto read_each = [&](const std::vector<JsonValue>& items, std::vector<Expression>& into) {
    std::vector<std::string> texts;
    texts.reserve(items.size());
    for (const JsonValue& item : items)
      texts.push_back('(' + into.emplace_back(expression(item)).text() + ')');
    return texts;
  };
  const auto is_given = [&](const char* key) { return json.find(key).has_value(); };
  if (std::ranges::count_if(std::array{"elements", "image", "layout"}, is_given) > 1) {
    json.fail("give only one of 'elements', 'image' and 'layout'");
  }
  if (const auto image = json.find("image")) {
    const std::vector<std::string> sides = read_each(image->items(), buffer.image);
    if (sides.size() != 2 && sides.size() != 3) image->fail("expected two or three sides");
    check_image_type(json, buffer);
    buffer.elements = expression(join(sides, " * "), family_.scope, *image);
    return;
  }
  if (buffer.is_normalized) json["normalized"].fail("only an image can be normalized");
  if (const auto layout = json.find("layout")) {
    layout->allow_keys({"offset", "sides", "strides"});
    if (const auto offset = layout->find("offset")) buffer.offset = expression(*offset);
    const std::vector<std::string> sides = read_each((*layout)["sides"].items(), buffer.sides);
    const std::vector<std::string> strides = read_each(layout->items_of("strides"), buffer.strides);
    if (sides.size() > 3 || sides.size() != strides.size() + 1) {
      layout->fail("expected one to three sides, and a stride for each but the first");
    }
    std::string end = fmt::format("({}) + {}", buffer.offset.text(), sides[0]);
    for (std::size_t i = 1; i < sides.size(); ++i)
      end += fmt::format(" + ({} - 1) * {}", sides[i], strides[i - 1]);
    buffer.elements = expression(end, family_.scope, *layout);
  } else if (json.find("elements") || buffer.fill.kind != Fill::Kind::kFile) {
    buffer.elements = expression(json["elements"]);
  } else if (!family_.file.empty()) {
    // Without a folder the description only serves to launch, on buffers that the caller owns.
    const ElementType type = buffer.type_in(family_.precisions[0]);
    const std::size_t bytes =
        read_data_file(family_.file.parent_path() / buffer.fill.file, type).size();
    buffer.elements = expression(std::to_string(bytes / type.bytes()), family_.scope, json);
  }
}

void DescriptionReader::read_comparison(const JsonValue& json, BufferSpec& buffer) {
  for (const char* key : {"expected", "tolerance", "compared"}) {
    if (json.find(key) && buffer.role != BufferSpec::Role::kOutput) {
      json[key].fail("only a buffer with the role 'output' is compared");
    }
  }
  if (const auto expected = json.find("expected")) {
    buffer.expected = expected->is_text() ? file_fill(*expected) : fill(*expected);
    if (buffer.expected->kind == Fill::Kind::kRandomBetween) expected->fail("it cannot be random");
  }
  if (const auto tolerance = json.find("tolerance")) buffer.tolerance = tolerance_from(*tolerance);
  buffer.compared_to = buffer.elements;
  if (const auto compared = json.find("compared")) {
    if (compared->is_object()) {
      compared->allow_keys({"from", "to"});
      if (const auto from = compared->find("from")) buffer.compared_from = expression(*from);
      if (const auto to = compared->find("to")) buffer.compared_to = expression(*to);
    } else {
      buffer.compared_to = expression(*compared);
    }
  }
}

Fill DescriptionReader::fill(const JsonValue& json) {
  Fill read;
  if (json.is_text()) {
    const std::vector<std::string> names = {"random", "zero", "diagonally_dominant"};
    const auto found = std::ranges::find(names, lower_case(json.text()));
    if (found == names.end()) json.fail(unknown_name("fill", json.text(), names));
    read.kind = Fill::Kind(found - names.begin());
    return read;
  }
  read.kind = Fill::Kind::kEach;
  if (!json.is_object()) {
    read.each = expression(json);
    return read;
  }
  json.allow_keys({"from", "to", "each"});
  if (const auto each = json.find("each")) {
    if (json.members().size() > 1) json.fail("give either 'each', or 'from' and 'to'");
    if (names_.contains("i")) {
      each->fail(fmt::format("'i' is the index here, but also names {}", names_["i"]));
    }
    Scope scope = family_.scope;
    scope.variables.emplace_back("i");
    read.each = expression(text_of(*each), scope, *each);
    return read;
  }
  read.kind = Fill::Kind::kRandomBetween;
  if (const auto from = json.find("from")) read.from = expression(*from);
  read.to = expression(json["to"]);
  return read;
}

void DescriptionReader::read_work(const JsonValue& json) {
  if (const auto cost = json.find("cost")) {
    Scope scope = family_.scope;
    if (!names_.contains("compute_units")) scope.variables.emplace_back("compute_units");
    family_.cost = expression(text_of(*cost), scope, *cost).text();
  }
  const auto work = json.find("work");
  family_.states_work = work.has_value();
  if (work) {
    work->allow_keys({"bytes", "flops"});
    if (work->members().size() != 1) work->fail("expected either 'bytes' or 'flops'");
    family_.work_is_flops = work->find("flops").has_value();
    family_.work = constant(work->members()[0].second);
    return;
  }
  std::string elements = "1";
  for (const BufferSpec& buffer : family_.buffers) {
    const std::string longer = fmt::format("{} + ({})", elements, buffer.elements.text());
    if (!family_.varies(buffer.elements) && longer.size() < 500) elements = longer;
  }
  family_.work = expression(elements, family_.scope, json);
}

}  // namespace hone
