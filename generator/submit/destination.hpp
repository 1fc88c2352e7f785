#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "generator/fold/plan.hpp"
#include "generator/review/doubts.hpp"
#include "generator/review/git.hpp"
#include "generator/submit/submit.hpp"

namespace hone {

// A file to send beside the pull request.
struct Attachment {
  std::filesystem::path path;
  std::string bytes;
  std::string advice;  // what to do with it
};

// The project that a submission goes to.
class Destination {
 public:
  virtual ~Destination() = default;

  virtual Git repository() const = 0;
  // Leaves the results that are for this project. Throws an Error if none is.
  virtual void keep_own_results(std::vector<ResultFile>& files, Remarks& remarks) const = 0;
  // Whether results are committed beside the headers.
  virtual bool commits_results() const = 0;
  // For the headers of the checkout at `root`.
  virtual GenerateOptions tree(const std::filesystem::path& root) const = 0;
  virtual SourceReaders sources() const = 0;
  // `scratch` is a checkout that may be spoilt.
  virtual std::optional<Attachment> attachment(const FileList& files, const Git& scratch,
                                               Remarks& remarks) const = 0;
};

std::unique_ptr<Destination> destination_for(const SubmitArguments& arguments);

}  // namespace hone
