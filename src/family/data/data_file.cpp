#include "family/data/data_file.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "family/data/elements.hpp"

namespace hone {
namespace {

static_assert(std::endian::native == std::endian::little, "data files are copied as they are");

constexpr std::string_view kNpyMagic = "\x93NUMPY";

// What stands between `open` and `close` after a key of the header, which is a Python dictionary.
std::string_view npy_field(std::string_view header, std::string_view key, std::string_view open,
                           std::string_view close) {
  const std::size_t start = header.find_first_of(open, header.find(':', header.find(key)));
  if (start == std::string_view::npos) return {};
  header.remove_prefix(start + 1);
  return trim(header.substr(0, header.find_first_of(close)));
}

// In the order of Component, and then those that are only read.
constexpr std::pair<std::string_view, std::string_view> kNpyTypes[] = {
    {"i1", "char"},   {"u1", "uchar"}, {"i2", "short"},  {"u2", "ushort"},  {"i4", "int"},
    {"u4", "uint"},   {"i8", "long"},  {"u8", "ulong"},  {"f2", "half"},    {"f4", "float"},
    {"f8", "double"}, {"b1", "uchar"}, {"c8", "float2"}, {"c16", "double2"}};

std::optional<ElementType> npy_type(std::string_view code) {
  for (const auto& [own, name] : kNpyTypes) {
    if (code.find_first_of("<>|=") == 0 && code.substr(1) == own) return ElementType::find(name);
  }
  return std::nullopt;
}

// In Fortran's order the first index changes fastest, and in C's the last.
std::string in_c_order(std::string_view bytes, const std::vector<std::size_t>& sides,
                       std::size_t each) {
  std::string ordered(bytes.size(), '\0');
  for (std::size_t from = 0; from < bytes.size() / each; ++from) {
    std::size_t to = 0;
    std::size_t rest = from;
    for (const std::size_t side : sides) to = to * side + std::exchange(rest, rest / side) % side;
    bytes.copy(&ordered[to * each], each, from * each);
  }
  return ordered;
}

// NumPy's usual types are 64 bits wide, and kernels' seldom are.
std::string converted(std::string_view bytes, ElementType from, ElementType to,
                      const std::string& origin) {
  if (from.component == to.component) return std::string(bytes);
  const std::size_t count = bytes.size() / from.component_bytes();
  if (count > kMaxDataBytes / to.component_bytes()) {
    throw Error("{}: as {} it is over the limit of {} MiB", origin, to.name(),
                kMaxDataBytes / kMebibyte);
  }
  std::string made(count * to.component_bytes(), '\0');
  with_components(from, [&](auto format) {
    for (std::size_t i = 0; i < count; ++i) {
      const auto number = format.get(bytes, i);
      auto value = Expression::Value::of_real(static_cast<double>(number));
      if (from.is_integer() && value.real() < 0x1p63) value = {static_cast<std::int64_t>(number)};
      if (!set_component(made, to, i, value)) {
        throw Error("{}: value {} is {}, which the type {} cannot hold", origin, i, number,
                    to.name());
      }
    }
  });
  return made;
}

}  // namespace

std::string parse_npy(std::string_view bytes, ElementType type, const std::string& origin) {
  if (!bytes.starts_with(kNpyMagic) || bytes.size() < 12 || bytes[6] < 1 || bytes[6] > 3) {
    throw Error("{}: not a .npy file of version 1, 2 or 3", origin);
  }
  const std::size_t start = bytes[6] == 1 ? 10 : 12;
  const std::size_t length = bytes[6] == 1 ? Components<std::uint16_t>::get(bytes.substr(8), 0)
                                           : Components<std::uint32_t>::get(bytes.substr(8), 0);
  if (length > bytes.size() - start) throw Error("{}: the file ends in its header", origin);
  const std::string_view header = bytes.substr(start, length);
  const std::string_view data = bytes.substr(start + length);

  const std::string_view code = npy_field(header, "descr", "'\"", "'\"");
  const std::optional<ElementType> stored = npy_type(code);
  if (!stored) {
    throw Error("{}: its type is '{}'; expected plain numbers", origin,
                printable(code.substr(0, 40)));
  }
  double count = 1;
  std::vector<std::size_t> sides;
  for (const std::string& side : split(npy_field(header, "shape", "(", ")").substr(0, 1000), ',')) {
    if (trim(side).empty()) continue;
    const std::optional<std::int64_t> size = parse_integer(trim(side));
    if (!size || *size < 0) throw Error("{}: its shape is not a list of lengths", origin);
    count *= static_cast<double>(*size);
    if (*size > 1) sides.push_back(static_cast<std::size_t>(*size));
  }
  if (count * static_cast<double>(stored->bytes()) != static_cast<double>(data.size())) {
    throw Error("{}: its header states {} values of {} bytes, but {} bytes follow", origin, count,
                stored->bytes(), data.size());
  }
  std::string numbers = npy_field(header, "fortran_order", ":", ",}") == "True"
                            ? in_c_order(data, sides, stored->bytes())
                            : std::string(data);
  const std::size_t width = stored->component_bytes();
  for (std::size_t at = 0; code.starts_with('>') && at < numbers.size(); at += width)
    std::ranges::reverse(std::span(numbers).subspan(at, width));
  return converted(numbers, *stored, type, origin);
}

std::string to_npy(std::string_view bytes, ElementType type) {
  // With its start, the header takes 128 bytes. 0x76 is the rest's length.
  const std::size_t count = bytes.size() / type.component_bytes();
  const std::string header =
      fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({},)}}",
                  kNpyTypes[static_cast<std::size_t>(type.component)].first, count);
  return fmt::format("{0}\1{1}\x76{1}{2:117}\n", kNpyMagic, '\0', header)
      .append(bytes.substr(0, count * type.component_bytes()));
}

std::string read_data_file(const std::filesystem::path& file, ElementType type) {
  std::string bytes = read_file(file, kMaxDataBytes);
  const std::string extension = lower_case(file.extension().string());
  if (bytes.starts_with(kNpyMagic) || extension == ".npy")
    return parse_npy(bytes, type, file.string());
  if (bytes.starts_with("PK\3\4") && (extension == ".npz" || bytes.find(".npy") < 512))
    throw Error("{}: it is an archive of arrays; save each with numpy.save", file.string());
  const auto is_of_text = [](char c) {
    return (c >= ' ' && c <= '~') || c == '\n' || c == '\r' || c == '\t';
  };
  // Any bytes are numbers, but a real file's are not all letters with a separator among them.
  if (type.component_bytes() > 1 && std::ranges::all_of(bytes, is_of_text) &&
      bytes.find_first_of(" ,;\t\r\n") != std::string::npos) {
    throw Error("{}: it is text, and Hone reads raw bytes or .npy; save it with numpy.save",
                file.string());
  }
  return bytes;
}

}  // namespace hone
