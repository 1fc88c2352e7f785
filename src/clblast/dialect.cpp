#include "clblast/dialect.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {
namespace {

using BraceKind = BraceItem::Kind;

// The strings that CLBlast's constants have stood for over the years.
constexpr std::pair<std::string_view, std::string_view> kConstants[] = {
    {"CL_DEVICE_TYPE_CPU", "CPU"},
    {"CL_DEVICE_TYPE_GPU", "GPU"},
    {"CL_DEVICE_TYPE_ACCELERATOR", "accelerator"},
    {"CL_DEVICE_TYPE_ALL", "default"},
    {"kDeviceTypeCPU", "CPU"},
    {"kDeviceTypeGPU", "GPU"},
    {"kDeviceTypeAccelerator", "accelerator"},
    {"kDeviceTypeAll", "default"},
    {"kDeviceTypeDefault", "default"},
    {"kDeviceVendorAMD", "AMD"},
    {"kDeviceVendorIntel", "Intel"},
    {"kDeviceVendorNVIDIA", "NVIDIA"},
    {"kDeviceVendorAll", "default"},
    {"kDefault", "default"},
    {"kDefaultDevice", "default"},
    {"kDeviceNameDefault", "default"},
};

std::string family_from_camel(const std::string& camel) {
  if (camel == "PadTranspose") return "padtranspose";
  if (camel == "KernelSelection") return "gemm_routine";
  if (camel == "Xtrsv") return "trsv_routine";
  std::string family;
  for (const char c : camel) {
    if (c >= 'A' && c <= 'Z' && !family.empty() && family.back() >= 'A') family += '_';
    family += c;
  }
  return lower_case(family);
}

bool starts_with_number(const BraceItem& item) {
  return item.items.empty() ? item.kind == BraceKind::kNumber : starts_with_number(item.items[0]);
}

class ClblastTableReader {
 public:
  explicit ClblastTableReader(const BraceReader& reader) : reader_(reader) {}

  Header read(const BraceItem& entry) {
    const auto& fields = reader_.list(entry, 3, 4, "name, precision, parameter names and vendors");
    table_.family = family_from_camel(reader_.identifier(fields[0]));
    table_.precision = read_precision(reader_, fields[1]);
    table_.kernel_set = kClblastSet;
    has_pairs_ = fields.size() == 3;
    has_volumes_ = fields[0].text == "KernelSelection";
    if (!has_pairs_) read_names(fields[2]);
    for (const BraceItem& vendor : reader_.list(fields.back())) read_vendor(vendor);
    line_up_pairs();
    constexpr std::size_t kSlotsUntil2018 = 14;
    header_.slots =
        most_values_ == kSlotsUntil2018 ? most_values_ : std::max(most_values_, kClblastSlots);
    header_.needs_migration = !is_padded_ && !table_.rows.empty();
    sort_parameters(reader_, fields[2], table_);
    return std::move(header_);
  }

 private:
  void read_names(const BraceItem& list) {
    for (const BraceItem& name : reader_.list(list)) {
      // One generation left out the commas, so that to a compiler the names are one string.
      if (name.items.empty()) table_.parameter_names.push_back(reader_.identifier(name));
      for (const BraceItem& piece : name.items) {
        table_.parameter_names.push_back(reader_.identifier(piece));
      }
    }
  }

  std::string label(const BraceItem& item) const {
    if (item.kind == BraceKind::kList) {
      const std::string& name = reader_.text(reader_.list(item, 1, 1, "one name")[0]);
      if (name.size() > kClblastNameBytes) reader_.fail(item, "the name is longer than 50 bytes");
      return clblast_stored_name(name);
    }
    if (item.kind != BraceKind::kWord) return reader_.text(item);
    const std::string word = item.text.substr(item.text.rfind(':') + 1);
    for (const auto& [constant, text] : kConstants) {
      if (constant == word) return std::string(text);
    }
    reader_.fail(item, fmt::format("unknown constant {}", item.text.substr(0, 100)));
  }

  // The GEMM threshold was once a volume, written as 512*512*512, and is now the side of that cube.
  std::int64_t value(const BraceItem& item) const {
    if (!has_volumes_) return reader_.number(item);
    const auto volume = static_cast<double>(reader_.number(item));
    const bool in_range = volume >= 0 && volume < 1e18;
    if (!in_range) reader_.fail(item, "the size is out of range");
    return std::llround(std::cbrt(volume));
  }

  void read_pairs(const BraceItem& list) {
    NamedValues& named = pairs_.emplace_back();
    for (const BraceItem& pair : reader_.list(list)) {
      const auto& parts = reader_.list(pair, 2, 2, "a parameter's name and value");
      // As in a std::map, the first of a name counts.
      named.emplace(reader_.identifier(parts[0]), value(parts[1]));
    }
    any_values_.insert(named.begin(), named.end());
    if (any_values_.size() > kClblastSlots) {
      reader_.fail(list, fmt::format("more than the limit of {} parameters", kClblastSlots));
    }
  }

  // A row of pairs may lack names. It gets those values from the defaults above it.
  void line_up_pairs() {
    std::map<RowKey, const NamedValues*> by_key;
    for (std::size_t i = 0; i < pairs_.size(); ++i) by_key.emplace(table_.rows[i].key, &pairs_[i]);
    for (const auto& entry : any_values_) table_.parameter_names.push_back(entry.first);
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      Row& row = table_.rows[i];
      NamedValues named = pairs_[i];
      for (const Level level : {Level::kVendor, Level::kGlobal}) {
        const auto above = by_key.find(key_at(level, row.key.device));
        if (above != by_key.end()) named.insert(above->second->begin(), above->second->end());
      }
      named.insert(any_values_.begin(), any_values_.end());
      for (const auto& entry : named) row.values.push_back(entry.second);
      std::erase_if(named, [&](const auto& entry) { return pairs_[i].contains(entry.first); });
      if (!named.empty()) header_.filled_in.emplace_back(row.key, std::move(named));
    }
  }

  Configuration values_from_list(const BraceItem& list) {
    Configuration values;
    const bool has_extra_braces = list.items.size() == 1 && list.items[0].kind == BraceKind::kList;
    for (const BraceItem& item : reader_.list(has_extra_braces ? list.items[0] : list)) {
      values.push_back(value(item));
    }
    const std::size_t count = table_.parameter_names.size();
    is_padded_ = is_padded_ || list.text.ends_with("Params");
    most_values_ = std::max(most_values_, values.size());
    // Params is an array: CLBlast reads only the named slots, and those left out are 0.
    if (!is_padded_ && values.size() < count) {
      reader_.fail(list, fmt::format("{} values for {} parameters", values.size(), count));
    }
    values.resize(count);
    return values;
  }

  void read_row(const BraceItem& item, Device device, std::size_t repeat) {
    const auto& parts = reader_.list(item, 2, 2, "a device's name and values");
    device.name = label(parts[0]);
    Level level = Level::kDevice;
    if (device.name == "default") {
      level = device.architecture.empty() ? Level::kVendor : Level::kArchitecture;
      if (level == Level::kVendor && device.vendor == "default" && device.type == "default") {
        level = Level::kGlobal;
      }
    }
    is_padded_ = is_padded_ || parts[0].kind == BraceKind::kList ||
                 parts[0].text.ends_with("kDeviceNameDefault");
    if (has_pairs_) read_pairs(parts[1]);
    Configuration values = has_pairs_ ? Configuration() : values_from_list(parts[1]);
    table_.rows.push_back({key_at(level, std::move(device)), std::move(values), false, repeat});
  }

  void read_vendor(const BraceItem& item) {
    const auto& fields = reader_.list(item, 3, 3, "type, vendor and devices");
    const auto type = find_device_type(label(fields[0]));
    if (!type) reader_.fail(fields[0], "expected a device type such as kDeviceTypeGPU");
    const Device vendor{label(fields[1]), *type, "", ""};
    const std::size_t vendor_repeat = blocks_[{vendor, Level::kVendor}]++;
    for (const BraceItem& child : reader_.list(fields[2])) {
      const auto& parts = reader_.list(child, 2, 2, "a name and a list");
      // Before there were architectures, rows stood here.
      if (has_pairs_ || starts_with_number(parts[1])) {
        read_row(child, vendor, vendor_repeat);
        continue;
      }
      Device group = vendor;
      if (const std::string name = label(parts[0]); name != "default") group.architecture = name;
      const std::size_t repeat = vendor_repeat + blocks_[{group, Level::kArchitecture}]++;
      for (const BraceItem& row : reader_.list(parts[1])) read_row(row, group, repeat);
    }
  }

  const BraceReader& reader_;
  Header header_;
  Table& table_ = header_.table;
  bool has_pairs_ = false;
  bool has_volumes_ = false;
  bool is_padded_ = false;  // its rows are of Name{} and Params{}
  std::size_t most_values_ = 0;
  std::vector<NamedValues> pairs_;  // by row
  NamedValues any_values_;
  std::map<RowKey, std::size_t> blocks_;
};

Header read_clblast_table(const BraceReader& reader, const BraceItem& value) {
  return ClblastTableReader(reader).read(value);
}

// Such as "{ // NVIDIA GPUs". A table starts with a word, so two bytes stand before each.
void drop_vendor_comments(std::vector<std::string_view>& comments) {
  std::erase_if(comments, [](std::string_view text) {
    const auto is_ending = [&](const char* end) { return text.ends_with(end); };
    return *(text.data() - 2) == '{' &&
           (text == "// Default" ||
            std::ranges::any_of(std::array{" GPUs", " CPUs", " accelerators", " defaults"},
                                is_ending));
  });
}

const Row* find_as_clblast(const Table& table, const Device& reported) {
  Device device = reported;
  device.vendor = short_vendor(device.vendor);
  device.name = device.name.substr(0, kClblastNameBytes);
  if (device.architecture == "default") device.architecture.clear();
  const Device without_architecture{device.vendor, device.type, "", device.name};
  const RowKey order[] = {key_at(Level::kDevice, device), key_at(Level::kArchitecture, device),
                          key_at(Level::kDevice, without_architecture),
                          key_at(Level::kVendor, device), key_at(Level::kGlobal, device)};
  for (const RowKey& key : order) {
    for (const Row& row : table.rows) {
      if (row.repeat == 0 && row.key == key) return &row;
    }
  }
  return nullptr;
}

}  // namespace

const Dialect kClblastDialect = {
    "CLBlast", true, kClblastNameBytes, read_clblast_table, drop_vendor_comments, find_as_clblast};

std::filesystem::path clblast_database_folder(const std::filesystem::path& checkout) {
  std::filesystem::path folder = checkout / "src" / "database";
  if (!std::filesystem::is_directory(folder) &&
      !std::filesystem::exists(checkout / "include" / "clblast.h")) {
    throw Error("{} is not a CLBlast checkout: it has no src/database", checkout.string());
  }
  return folder;
}

}  // namespace hone
