#include "inputs/documents.hpp"

#include <algorithm>
#include <fstream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "inputs/archive.hpp"
#include "results/result.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kBytesToRecognise = 4096;

std::string lower_name(const fs::path& file) {
  return lower_case(file.filename().string());
}

// GitHub once took attachments only under the second ending.
bool has_json_name(const fs::path& file) {
  return lower_name(file).ends_with(".json") || lower_name(file).ends_with(".json.txt");
}

bool is_hidden_name(const std::string& name) {
  return name.starts_with('.') && name != "." && name != "..";
}

bool starts_like_a_result(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, kBytesToRecognise);
  return start.substr(0, 8).find('{') != std::string_view::npos && has_result_keys(start);
}

std::string start_of(const fs::path& file) {
  std::string start(kBytesToRecognise, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start;
}

class DocumentFinder {
 public:
  explicit DocumentFinder(Remarks& remarks) : remarks_(remarks) {}

  void add_named(const fs::path& path) {
    if (!fs::exists(path)) throw Error("{}: no such file or folder", path.string());
    if (fs::is_directory(path)) return add_folder(path);
    if (!has_archive_name(lower_name(path))) return found_.push_back({path, std::nullopt, true});
    if (add_archive(path) == 0) throw Error("{}: the archive has no results", path.string());
  }

  std::vector<Document> finish() {
    // An archive that only lies among results may be anything.
    if (found_.empty() && !unreadable_.empty()) throw Error("{}", unreadable_[0]);
    for (const std::string& cause : unreadable_) remarks_.warn("skipped {}", cause);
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
    for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      if (is_hidden_name(lower_name(entry->path()))) {
        entry.disable_recursion_pending();
      } else {
        add_entry(*entry);
      }
    }
    if (error) throw Error("cannot search {}: {}", folder.string(), error.message());
  }

  void add_entry(const fs::directory_entry& entry) {
    const fs::path& path = entry.path();
    std::error_code broken_link;
    if (entry.is_directory(broken_link)) {
      if (entry.is_symlink()) pass_over(path, "a link to a folder is followed only if you name it");
    } else if (!entry.is_regular_file(broken_link)) {
      if (has_json_name(path)) pass_over(path, "it is not a plain file");
    } else if (has_json_name(path)) {
      found_.push_back({path, std::nullopt, false});
    } else if (has_archive_name(lower_name(path))) {
      try {
        if (add_archive(path) == 0) pass_over(path, "the archive has no results");
      } catch (const Error& error) {
        unreadable_.emplace_back(error.what());
      }
    } else {
      point_out(path, start_of(path));
    }
  }

  std::size_t add_archive(const fs::path& archive) {
    std::vector<Document> members;
    read_archive(archive, [&](std::string name, std::string bytes) {
      std::ranges::replace(name, '\\', '/');
      if (std::ranges::any_of(split(name, '/'), is_hidden_name)) return;
      const fs::path path = archive.string() + '/' + name;
      // A name may have been lost, so the content counts too where there is no ending.
      if (has_json_name(path) || (!path.has_extension() && starts_like_a_result(bytes))) {
        members.push_back({path, std::move(bytes), false});
      } else if (has_archive_name(name)) {
        pass_over(path, "it is an archive inside an archive; unpack the outer one");
      } else {
        point_out(path, bytes);
      }
    });
    std::ranges::move(members, std::back_inserter(found_));
    return members.size();
  }

  void point_out(const fs::path& path, std::string_view bytes) {
    const std::string name = lower_name(path);
    if (name.ends_with(".7z") || name.ends_with(".rar") || name.ends_with(".json.gz")) {
      pass_over(path, "only zip and tar archives are read; unpack it");
    } else if (starts_like_a_result(bytes) ||
               (has_result_name(path) && name.find(".json") != std::string::npos)) {
      pass_over(path, "it looks like a result, but its name does not end in .json");
    }
  }

  void pass_over(const fs::path& path, std::string_view why) {
    remarks_.warn("skipped {}: {}", printable(path.string()), why);
  }

  Remarks& remarks_;
  std::vector<Document> found_;
  std::vector<std::string> unreadable_;
};

}  // namespace

std::string Document::origin() const {
  return printable(path.string());
}

std::string Document::text() const {
  if (!bytes) return read_text(path, kMaxResultBytes);
  if (bytes->size() > kMaxResultBytes) {
    throw Error("{}: the file is larger than the limit of {} MiB", origin(),
                kMaxResultBytes / kMebibyte);
  }
  return as_text(*bytes, origin());
}

std::string Document::json_name() const {
  std::string name = path.filename().string();
  name.resize(std::min(name.size(), lower_case(name).rfind(".json")));
  std::ranges::replace_if(
      name,
      [](char c) {
        return c != '.' && c != '-' && !is_identifier(std::string{'_', c});
      },
      '_');
  return name + ".json";
}

std::vector<Document> find_documents(const std::vector<fs::path>& paths, Remarks& remarks) {
  DocumentFinder finder(remarks);
  for (const fs::path& path : paths) finder.add_named(path);
  return finder.finish();
}

bool has_result_name(const fs::path& file) {
  const std::string stem = split(lower_name(file), '.')[0];
  return stem.starts_with("clblast_") || find_precision(stem.substr(stem.rfind('_') + 1));
}

bool has_clblast_keys(std::string_view text) {
  return text.find("\"kernel_family\"") != std::string_view::npos ||
         text.find("\"clblast_device_name\"") != std::string_view::npos;
}

bool has_result_keys(std::string_view text) {
  return has_clblast_keys(text) || text.find(kResultFormat) != std::string_view::npos;
}

}  // namespace hone
