#include "generator/fold/naming/architecture.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "generator/fold/naming/nvidia_models.hpp"

namespace hone {
namespace {

constexpr std::string_view kDigits = "0123456789";

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// "a{1,2}" stands for a1 and a2.
void expand_pattern(const std::string& pattern, std::vector<std::string>& names) {
  const std::size_t open = pattern.find('{');
  if (open == std::string::npos) {
    if (!pattern.empty()) names.push_back(pattern);
    return;
  }
  const std::size_t close = pattern.find('}');
  for (const std::string& choice : split(pattern.substr(open + 1, close - open - 1), ',')) {
    expand_pattern(pattern.substr(0, open) + choice + pattern.substr(close + 1), names);
  }
}

struct ModelIndex {
  std::multimap<std::string, const NvidiaModels*> whole;
  std::multimap<std::string, const NvidiaModels*> without_series;  // "1080ti" for "gtx1080ti"

  ModelIndex() {
    for (const NvidiaModels& models : nvidia_models()) {
      std::vector<std::string> names;
      for (const std::string& pattern : split(models.names, ' ')) expand_pattern(pattern, names);
      for (const std::string& name : names) add(name, models);
    }
  }

  void add(const std::string& name, const NvidiaModels& models) {
    whole.emplace(name, &models);
    const std::string series = name.substr(0, name.find_first_of(kDigits));
    const bool may_drop = models.brand == NvidiaBrand::kGeforce
                              ? is_one_of(series, {"gt", "gts", "gtx", "rtx"})
                              : is_one_of(series, {"nvs", "rtxa"}) && name.size() > 6;
    if (may_drop)
      without_series.emplace(name.substr(std::min<std::size_t>(series.size(), 3)), &models);
  }
};

// Memory size, bus, packaging or a virtual GPU's profile: none of them changes the chip.
bool is_trim_word(std::string_view word) {
  const std::size_t digits = std::min(word.find_first_not_of(kDigits), word.size());
  const std::string_view unit = word.substr(digits);
  if (digits > 0 && is_one_of(unit, {"gb", "mb"})) return true;
  if (digits > 0 && digits <= 3 && unit == "g") return true;
  if (digits > 0 && digits <= 2 && is_one_of(unit, {"a", "b", "c", "q"})) return true;
  return is_one_of(
      word,
      {"nvidia",      "corporation", "r",        "tm",    "gpu",      "graphics",  "with",
       "design",      "oem",         "sff",      "lhr",   "founders", "edition",   "generation",
       "workstation", "server",      "embedded", "nvgpu", "pcie",     "sse2",      "sxm",
       "sxm2",        "sxm3",        "sxm4",     "sxm5",  "sxm6",     "nvl",       "dgxs",
       "fhhl",        "hbm2",        "hbm2e",    "hbm3",  "hbm3e",    "developer", "kit"});
}

std::vector<std::string> model_words(std::string_view model) {
  // As in lspci's "GA102 [GeForce RTX 3090]".
  if (const std::size_t open = model.find('['); open != std::string_view::npos) {
    model = model.substr(open, model.find(']') - open);
  }
  std::string text = lower_case(model);
  for (const std::string_view mark : {"\xc2\xae", "\xe2\x84\xa2", "\xc2\xa0"}) {
    for (std::size_t at = 0; (at = text.find(mark, at)) != std::string::npos;) {
      text.replace(at, mark.size(), mark.size(), ' ');
    }
  }
  std::ranges::replace_if(
      text, [](char c) { return std::string_view("-_/()[],.\t\r\n").find(c) != std::string::npos; },
      ' ');
  std::vector<std::string> words;
  for (const std::string& word : split(text, ' ')) {
    if (word == "mig") break;
    const bool ends_pair = !words.empty() && (is_one_of(word, {"gb", "mb"}) ||
                                              is_one_of(words.back() + word, {"maxq", "pcie"}));
    if (ends_pair) {
      words.back() += word;
    } else if (!word.empty()) {
      words.push_back(word);
    }
  }
  std::erase_if(words, is_trim_word);
  return words;
}

NvidiaBrand take_brand(std::string& name) {
  constexpr std::pair<std::string_view, NvidiaBrand> kBrands[] = {
      {"geforce", NvidiaBrand::kGeforce},  {"quadro", NvidiaBrand::kQuadro},
      {"tesla", NvidiaBrand::kDataCentre}, {"grid", NvidiaBrand::kDataCentre},
      {"jetson", NvidiaBrand::kJetson},    {"tegra", NvidiaBrand::kJetson}};
  for (const auto& [word, brand] : kBrands) {
    if (!name.starts_with(word)) continue;
    name.erase(0, word.size());
    return brand;
  }
  return NvidiaBrand::kNone;
}

std::set<int> capabilities_of(const std::string& name, NvidiaBrand brand) {
  static const ModelIndex index;
  std::set<int> found;
  for (const auto* names : {&index.whole, &index.without_series}) {
    for (auto [entry, end] = names->equal_range(name); entry != end; ++entry) {
      if (brand == NvidiaBrand::kNone || brand == entry->second->brand) {
        found.insert(entry->second->capability);
      }
    }
    // Without a brand, a bare number may as well be a GeForce as a Quadro.
    if (!found.empty() && brand != NvidiaBrand::kNone) break;
  }
  return found;
}

}  // namespace

std::vector<std::string> nvidia_architectures(std::string_view model) {
  constexpr int kFirstWithSameLaptopChips = 61;
  std::vector<std::string> words = model_words(model);
  const bool is_laptop = std::erase_if(words, [](const std::string& word) {
                           return is_one_of(word, {"laptop", "mobile", "notebook", "maxq"});
                         }) > 0;
  std::string name = join(words, "");
  const NvidiaBrand brand = take_brand(name);
  std::set<int> found = capabilities_of(name, brand);
  if (is_laptop && !name.ends_with('m') && !found.empty() &&
      *found.rbegin() < kFirstWithSameLaptopChips) {
    found = capabilities_of(name + 'm', brand);
  }
  std::vector<std::string> names;
  names.reserve(found.size());
  for (const int capability : found) {
    names.push_back("SM" + std::to_string(capability / 10) + '.' + std::to_string(capability % 10));
  }
  return names;
}

}  // namespace hone
