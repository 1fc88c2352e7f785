#include "generator/submit/destination.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "clblast/sources.hpp"
#include "generator/clblast/export.hpp"
#include "generator/clblast/tree_options.hpp"
#include "generator/review/repository_check.hpp"
#include "inputs/archive.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

bool is_for_clblast(const ResultFile& file) {
  return file.run.kernel_set == kClblastSet;
}

// A clone's results/ also holds other people's devices, which are not the user's to send elsewhere.
void prefer_uncommitted(std::vector<ResultFile>& files) {
  const Git here(".");
  if (!here.ask({"rev-parse", "--verify", "HEAD"})) return;
  std::set<fs::path> committed;
  for (const std::string& name : here.list({"ls-files", "-z", "results"})) committed.emplace(name);
  for (const std::string& name :
       here.list({"diff", "--name-only", "--relative", "-z", "HEAD", "--", "results"})) {
    committed.erase(name);
  }
  const auto is_committed = [&](const ResultFile& file) {
    return committed.contains(file.document.path);
  };
  if (!std::ranges::all_of(files, is_committed)) std::erase_if(files, is_committed);
}

class HoneRepository : public Destination {
 public:
  Git repository() const override { return Git::around(fs::current_path()); }

  void keep_own_results(std::vector<ResultFile>& files, Remarks& remarks) const override {
    const char* advice = "are for CLBlast's kernels; submit them with --clblast";
    const std::size_t others = std::erase_if(files, is_for_clblast);
    if (files.empty()) throw Error("the results {}", advice);
    if (others > 0) remarks.note("skipped {} of the results, which {}", others, advice);
  }

  bool commits_results() const override { return true; }
  GenerateOptions tree(const fs::path& root) const override {
    return tree_options(root / kDatabaseFolder);
  }
  SourceReaders sources() const override { return builtin_sources(); }
  std::optional<Attachment> attachment(const FileList& /*files*/, const Git& /*scratch*/,
                                       Remarks& /*remarks*/) const override {
    return std::nullopt;
  }
};

class ClblastClone : public Destination {
 public:
  explicit ClblastClone(const SubmitArguments& arguments) : arguments_(arguments) {}

  Git repository() const override {
    clblast_database_folder(arguments_.clblast);
    Git git = Git::around(arguments_.clblast);
    if (!fs::equivalent(git.folder(), arguments_.clblast)) {
      throw Error("{} is not a clone of its own, but part of {}", arguments_.clblast,
                  git.folder().string());
    }
    return git;
  }

  void keep_own_results(std::vector<ResultFile>& files, Remarks& /*remarks*/) const override {
    std::erase_if(files, std::not_fn(is_for_clblast));
    if (files.empty()) {
      throw Error("the results are not for CLBlast's kernels; tune with --clblast first");
    }
    if (arguments_.results.empty()) prefer_uncommitted(files);
  }

  bool commits_results() const override { return false; }
  GenerateOptions tree(const fs::path& root) const override { return checkout_options(root); }
  SourceReaders sources() const override {
    return {{kClblastSet, clblast_sources(arguments_.clblast)}};
  }

  // git makes the zip file, from a tree that no commit holds, so this needs no libarchive.
  std::optional<Attachment> attachment(const FileList& files, const Git& scratch,
                                       Remarks& remarks) const override {
    std::vector<ResultFile> copies;
    for (const ResultFile* file : files) copies.push_back(*file);
    const std::string folder = "hone-export";
    for (const auto& [name, text] : clblast_files(copies, remarks)) {
      if (!text.empty()) replace_file(scratch.folder() / folder / name, text);
    }
    if (!fs::exists(scratch.folder() / folder)) return std::nullopt;
    scratch.run({"add", "--force", folder});
    const std::string tree = scratch.ask({"write-tree", "--prefix=" + folder + "/"}).value();
    const fs::path made = scratch.folder() / "hone-export.zip";
    scratch.run({"archive", "--format=zip", "--output=" + made.string(), tree});
    const std::string zip =
        !arguments_.zip.empty()
            ? arguments_.zip
            : fmt::format("clblast-{}.zip", file_name_for(files[0]->run.device.name));
    return Attachment{zip, read_file(made, kMaxArchiveBytes),
                      fmt::format("Attach {} to CLBlast's issue for tuning results.", zip)};
  }

 private:
  const SubmitArguments& arguments_;
};

}  // namespace

std::unique_ptr<Destination> destination_for(const SubmitArguments& arguments) {
  if (arguments.clblast.empty()) return std::make_unique<HoneRepository>();
  return std::make_unique<ClblastClone>(arguments);
}

}  // namespace hone
