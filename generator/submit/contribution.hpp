#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "tables/run.hpp"

namespace hone {

// A folder of results, and which of them a branch contributes.
class Contribution {
 public:
  // The folder need not exist. `is_earlier` tells which files an earlier submission put there.
  explicit Contribution(
      std::filesystem::path folder = {},
      const std::function<bool(const std::filesystem::path&)>& is_earlier = nullptr);

  // Takes the results that are better than the folder's, without local paths and names.
  void add(std::vector<Run> runs, const std::vector<std::string>& local_names, Remarks& remarks);

  // Counts the results of these devices as contributed, though they were there already.
  void adopt(const std::set<std::string>& device_names);

  const std::vector<Run>& all() const { return all_; }
  RunList contributed() const;
  // What to write, by path below the folder.
  const std::map<std::string, std::string>& new_texts() const { return new_texts_; }
  // The files that those were read from.
  const std::set<std::filesystem::path>& sources() const { return sources_; }

 private:
  void add_one(Run run, const std::vector<std::string>& local_names, Remarks& remarks);
  void put(Run run, const std::filesystem::path& name);

  std::filesystem::path folder_;
  std::vector<Run> all_;
  std::set<std::filesystem::path> contributed_;
  std::map<std::string, std::string> new_texts_;
  std::set<std::filesystem::path> sources_;
};

}  // namespace hone
