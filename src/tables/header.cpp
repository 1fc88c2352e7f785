#include "tables/header.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "tables/dialects.hpp"

namespace hone {

namespace fs = std::filesystem;

std::vector<Header> parse_headers(std::string_view text, const std::string& origin) {
  const BraceReader reader(origin);
  const std::vector<Definition> definitions = parse_definitions(text, origin);
  std::vector<Header> headers;
  for (const Definition& definition : definitions) {
    const auto& fields = reader.list(definition.value, 3, 6, "a table");
    // Only ours names a kernel set after the precision.
    const bool is_ours = fields[2].kind == BraceItem::Kind::kText;
    Header& header = headers.emplace_back(is_ours ? read_hone_table(reader, definition.value)
                                                  : read_clblast_table(reader, definition.value));
    header.name_space = definition.name_space;
    if (!is_ours && definitions.size() == 1) {
      header.head = text.substr(0, definition.begin);
      header.tail = text.substr(definition.end);
    }
  }
  return headers;
}

std::string_view precision_word(Precision precision) {
  constexpr std::string_view kWords[] = {"Half", "Single", "Double", "ComplexSingle",
                                         "ComplexDouble"};
  return kWords[std::ranges::find(kPrecisions, precision) - kPrecisions.begin()];
}

std::string title_case(std::string_view family) {
  std::string title = lower_case(family);
  bool in_word = false;
  for (char& c : title) {
    const bool is_lower = c >= 'a' && c <= 'z';
    if (is_lower && !in_word) c = static_cast<char>(c - 'a' + 'A');
    in_word = is_lower;
  }
  return title;
}

std::string camel_case(std::string_view family) {
  std::string camel = title_case(family);
  std::erase(camel, '_');
  return camel;
}

fs::path header_path(const fs::path& folder, const std::string& family, Precision precision) {
  return folder / "kernels" / family / fmt::format("{}_{}.hpp", family, number_of(precision));
}

std::optional<Header> read_header(const fs::path& folder, const std::string& family,
                                  Precision precision) {
  const fs::path file = header_path(folder, family, precision);
  if (!fs::exists(file)) return std::nullopt;
  std::vector<Header> headers = parse_headers(read_text(file, kMaxHeaderBytes), file.string());
  Table& table = headers.front().table;
  if (headers.size() > 1 || table.precision != precision ||
      camel_case(table.family) != camel_case(family)) {
    throw Error("{}: expected just the table of {} in precision {}, as the file's name says",
                file.string(), family, number_of(precision));
  }
  table.family = family;
  return std::move(headers.front());
}

std::vector<std::string> families_in(const fs::path& folder) {
  std::vector<std::string> families;
  if (!fs::is_directory(folder / "kernels")) return families;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder / "kernels")) {
    const std::string family = entry.path().filename().string();
    const auto is_there = [&](Precision precision) {
      return fs::exists(header_path(folder, family, precision));
    };
    if (is_identifier(family) && std::ranges::any_of(kPrecisions, is_there)) {
      families.push_back(family);
    }
  }
  std::ranges::sort(families);
  return families;
}

fs::path clblast_database_folder(const fs::path& checkout) {
  fs::path folder = checkout / "src" / "database";
  if (!fs::is_directory(folder) && !fs::exists(checkout / "include" / "clblast.h")) {
    throw Error("{} is not a CLBlast checkout: it has no src/database", checkout.string());
  }
  return folder;
}

}  // namespace hone
