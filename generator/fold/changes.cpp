#include "generator/fold/changes.hpp"

#include <chrono>
#include <map>
#include <set>
#include <thread>

#include "base/error.hpp"
#include "base/os/file.hpp"
#include "base/os/system.hpp"
#include "base/text.hpp"
#include "tables/header.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> current_bytes(const fs::path& path) {
  if (!fs::exists(path)) return std::nullopt;
  return read_file(path, kMaxHeaderBytes);
}

void set_file(const fs::path& path, const std::optional<std::string>& content) {
  if (content) return replace_file(path, *content);
  std::error_code error;
  fs::remove(path, error);
  if (error) throw Error("cannot remove {}: {}", path.string(), error.message());
}

// The folders that the changes make or may leave empty, the deepest first.
std::set<fs::path, std::greater<>> passing_folders(const std::vector<FileChange>& changes) {
  std::set<fs::path, std::greater<>> folders;
  for (const FileChange& change : changes) {
    fs::path folder = change.path.parent_path();
    if (!change.after) folders.insert(folder);
    for (; folder.has_relative_path() && !fs::exists(folder); folder = folder.parent_path()) {
      folders.insert(folder);
    }
  }
  return folders;
}

void stage_and_commit(const std::vector<FileChange>& changes) {
  std::vector<std::optional<StagedFile>> staged(changes.size());
  for (std::size_t i = 0; i < changes.size(); ++i) {
    if (changes[i].after) staged[i].emplace(changes[i].path, *changes[i].after);
  }
  std::size_t done = 0;
  try {
    for (; done < changes.size(); ++done) {
      staged[done] ? staged[done]->commit() : set_file(changes[done].path, std::nullopt);
    }
  } catch (const Error&) {
    staged.clear();
    while (done-- > 0) set_file(changes[done].path, changes[done].before);
    throw;
  }
}

std::vector<std::string> lines_of(const std::optional<std::string>& text) {
  if (!text) return {};
  std::vector<std::string> lines = split(*text, '\n');
  if (lines.back().empty()) lines.pop_back();
  return lines;
}

}  // namespace

void plan_file(std::vector<FileChange>& changes, const fs::path& path,
               std::optional<std::string> content) {
  if (content && content->size() > kMaxHeaderBytes) {
    throw Error("{} would be larger than the limit of {} MiB", path.string(),
                kMaxHeaderBytes / kMebibyte);
  }
  std::optional<std::string> before = current_bytes(path);
  if (before && content) {
    if (before == content || read_text(path, kMaxHeaderBytes) == *content) return;
    if (before->find("\r\n") != std::string::npos) content = join(split(*content, '\n'), "\r\n");
  }
  if (before != content) changes.push_back({path, std::move(before), std::move(content)});
}

void apply_changes(const fs::path& folder, const std::vector<FileChange>& changes) {
  if (changes.empty()) return;
  // Outside the tree, where it would show up as an untracked file.
  const std::string tree = fs::weakly_canonical(fs::absolute(folder) / "kernels").string();
  os::FileLock lock(os::temporary_folder() / fmt::format("hone-db-{}.lock", fingerprint(tree)));
  while (!lock.try_lock()) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  for (const FileChange& change : changes) {
    const std::optional<std::string> now = current_bytes(change.path);
    if (now != change.before && now != change.after) {
      throw Error("{} was changed by something else meanwhile; run again", change.path.string());
    }
  }
  const auto folders = passing_folders(changes);
  const auto remove_empty_folders = [&] {
    std::error_code not_empty;
    for (const fs::path& made : folders) fs::remove(made, not_empty);
  };
  try {
    stage_and_commit(changes);
  } catch (const Error&) {
    remove_empty_folders();
    throw;
  }
  remove_empty_folders();
}

std::string difference(const FileChange& change) {
  const std::string name = change.path.generic_string();
  std::string text = fmt::format("--- {}\n+++ {}\n", change.before ? name : "/dev/null",
                                 change.after ? name : "/dev/null");
  const std::vector<std::string> old_lines = lines_of(change.before);
  const std::vector<std::string> new_lines = lines_of(change.after);
  // Not the shortest edit, but linear: a line goes if the new file has fewer of it left.
  std::map<std::string_view, std::ptrdiff_t> surplus;
  for (const std::string& line : old_lines) ++surplus[line];
  for (const std::string& line : new_lines) --surplus[line];
  for (std::size_t i = 0, j = 0; i < old_lines.size() || j < new_lines.size();) {
    const bool has_old = i < old_lines.size();
    const bool has_new = j < new_lines.size();
    if (has_old && has_new && old_lines[i] == new_lines[j]) {
      ++i;
      ++j;
    } else if (!has_new || (has_old && surplus[old_lines[i]] > 0)) {
      --surplus[old_lines[i]];
      text += fmt::format("-{}\n", printable(old_lines[i++]));
    } else {
      ++surplus[new_lines[j]];
      text += fmt::format("+{}\n", printable(new_lines[j++]));
    }
  }
  return text;
}

}  // namespace hone
