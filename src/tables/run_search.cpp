// Finds the files that may be results, in the forms that people send them.
#include <algorithm>
#include <array>
#include <fstream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "tables/run_files.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kBytesToRecognise = 4096;

bool has_ending(const fs::path& file, std::initializer_list<const char*> endings) {
  const std::string name = lower_case(file.filename().string());
  return std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); });
}

// GitHub once took attachments only under the second ending.
bool has_json_name(const fs::path& file) {
  return has_ending(file, {".json", ".json.txt"});
}

bool is_hidden_name(const std::string& name) {
  return name.starts_with('.') && name != "." && name != "..";
}

// By its first bytes, since browsers rename what they download. The name tells of a damaged one.
bool is_archive(const fs::path& file, std::string_view start) {
  constexpr std::array kZipGzipBzip2XzZstd = {"PK\3\4", "\37\213", "BZh", "\3757zXZ", "(\265/\375"};
  constexpr std::size_t kTarMark = 257;
  return std::ranges::any_of(kZipGzipBzip2XzZstd,
                             [&](const char* mark) { return start.starts_with(mark); }) ||
         start.substr(std::min(kTarMark, start.size())).starts_with("ustar") ||
         has_ending(file, {".zip", ".tar", ".tar.gz", ".tgz"});
}

std::string start_of(const fs::path& file) {
  std::string start(kBytesToRecognise, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start;
}

class DocumentSearch {
 public:
  DocumentSearch(const RunReader& reader, Inputs& inputs) : reader_(reader), inputs_(inputs) {}

  void add_named(const fs::path& path) {
    if (!fs::exists(path)) throw Error("{}: no such file or folder", path.string());
    if (fs::is_directory(path)) return add_folder(path);
    // A shell's * names the journals beside the results too.
    if (has_ending(path, {".journal", ".journal.old"})) return pass_over(path, "it is a journal");
    if (reader_.unpack == nullptr || !fs::is_regular_file(path) ||
        !is_archive(path, start_of(path)))
      return found_.push_back({path, std::nullopt, true});
    if (add_archive(path) == 0) throw Error("{}: the archive has no results", path.string());
  }

  std::vector<Document> finish() {
    // An archive that only lies among results may be anything.
    if (found_.empty() && !unreadable_.empty()) throw Error("{}", unreadable_[0]);
    for (const std::string& cause : unreadable_) inputs_.remarks.warn("skipped {}", cause);
    std::ranges::stable_sort(found_, [](const Document& a, const Document& b) {
      return a.path != b.path ? a.path < b.path : a.was_named && !b.was_named;
    });
    const auto same = [](const Document& a, const Document& b) {
      return a.path == b.path && a.bytes == b.bytes;
    };
    found_.erase(std::unique(found_.begin(), found_.end(), same), found_.end());
    return std::move(found_);
  }

 private:
  void add_folder(const fs::path& folder) {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      if (!is_hidden_name(entry->path().filename().string())) add_entry(*entry);
    }
    if (error) inputs_.faults.push_back(printable(folder.string()) + ": " + error.message());
  }

  void add_entry(const fs::directory_entry& entry) {
    const fs::path& path = entry.path();
    std::error_code broken_link;
    if (entry.is_directory(broken_link)) {
      if (!entry.is_symlink()) return add_folder(path);
      return pass_over(path, "a link to a folder is followed only if you name it");
    }
    if (!path.filename().string().starts_with(reader_.prefix)) return;
    if (!entry.is_regular_file(broken_link)) {
      if (has_json_name(path)) pass_over(path, "it is not a plain file");
      return;
    }
    if (has_json_name(path)) return found_.push_back({path});
    if (reader_.unpack == nullptr) return;
    const std::string start = start_of(path);
    if (has_ending(path, {".json.gz"}) || !is_archive(path, start)) return point_out(path, start);
    try {
      if (add_archive(path) == 0) pass_over(path, "the archive has no results");
    } catch (const Error& error) {
      unreadable_.emplace_back(error.what());
    }
  }

  std::size_t add_archive(const fs::path& archive) {
    const std::size_t before = found_.size();
    for (Document& member : reader_.unpack(archive)) {
      if (std::ranges::any_of(split(member.path.generic_string(), '/'), is_hidden_name)) continue;
      const fs::path path = archive.string() + '/' + member.path.generic_string();
      if (!member.bytes) {
        if (has_json_name(path)) pass_over(path, "it is only a link to another file");
      } else if (has_json_name(path) ||
                 (!path.has_extension() && starts_like_a_result(*member.bytes))) {
        found_.push_back({path, std::move(member.bytes)});
      } else if (is_archive(path, *member.bytes)) {
        pass_over(path, "it is an archive inside an archive; unpack the outer one");
      } else {
        point_out(path, *member.bytes);
      }
    }
    return found_.size() - before;
  }

  bool starts_like_a_result(std::string_view bytes) const {
    return bytes.substr(0, 8).find('{') != std::string_view::npos &&
           reader_.has_result_keys(bytes.substr(0, kBytesToRecognise));
  }

  void point_out(const fs::path& path, std::string_view bytes) {
    if (has_ending(path, {".7z", ".rar", ".json.gz"})) {
      pass_over(path, "only zip and tar archives are read; unpack it");
    } else if (starts_like_a_result(bytes) ||
               (has_result_name(path) && has_json_name(path.stem()))) {
      pass_over(path, "it looks like a result, but its name does not end in .json");
    }
  }

  void pass_over(const fs::path& path, std::string_view why) {
    inputs_.remarks.warn("skipped {}: {}", printable(path.string()), why);
  }

  const RunReader& reader_;
  Inputs& inputs_;
  std::vector<Document> found_;
  std::vector<std::string> unreadable_;
};

}  // namespace

bool has_result_name(const fs::path& file) {
  const std::string stem = split(file.filename().string(), '.')[0];
  return find_precision(stem.substr(stem.rfind('_') + 1)).has_value();
}

std::vector<Document> RunReader::find(const std::vector<fs::path>& paths, Inputs& inputs) const {
  DocumentSearch search(*this, inputs);
  for (const fs::path& path : paths) search.add_named(path);
  return search.finish();
}

}  // namespace hone
