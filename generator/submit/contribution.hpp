#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "generator/review/doubts.hpp"

namespace hone {

// A folder of results, and which of them a branch contributes.
class Contribution {
 public:
  // `is_earlier` tells which files an earlier submission to the branch put there.
  Contribution(std::filesystem::path folder,
               const std::function<bool(const std::filesystem::path&)>& is_earlier);

  // Takes the results that are better than the folder's, without local paths and names.
  void add(std::vector<ResultFile> files, const std::vector<std::string>& local_names,
           Remarks& remarks);

  // Counts the results of these devices as contributed, though they were there already.
  void adopt(const std::set<std::string>& device_names);

  const std::vector<ResultFile>& all() const { return all_; }
  FileList contributed() const;
  // What to write, by path below the folder.
  const std::map<std::filesystem::path, std::string>& new_texts() const { return new_texts_; }
  // The files that those were read from.
  const std::set<std::filesystem::path>& sources() const { return sources_; }

 private:
  void add_one(ResultFile file, const std::vector<std::string>& local_names, Remarks& remarks);
  void put(ResultFile file, const std::filesystem::path& name, std::string text);

  std::filesystem::path folder_;
  std::vector<ResultFile> all_;
  std::set<std::filesystem::path> contributed_;
  std::map<std::filesystem::path, std::string> new_texts_;
  std::set<std::filesystem::path> sources_;
};

}  // namespace hone
