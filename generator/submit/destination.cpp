#include "generator/submit/destination.hpp"

#include "base/error.hpp"
#include "clblast/checkout.hpp"
#include "clblast/naming.hpp"
#include "generator/clblast/export.hpp"
#include "generator/clblast/tree_options.hpp"
#include "generator/review/repository_check.hpp"

namespace hone {

namespace fs = std::filesystem;

Destination destination_for(const SubmitArguments& arguments) {
  const std::string& clone = arguments.clblast;
  if (clone.empty()) {
    return {Git::around(fs::current_path(),
                        "; to send results without a clone, pass --zip results.zip"),
            {},
            advice_on_kernel_sets(""),
            [](const fs::path& root) { return tree_options(root / kDatabaseFolder); }};
  }
  clblast_database_folder(clone);
  const Git git = Git::around(clone);
  if (!fs::equivalent(git.folder(), clone))
    throw Error("{} is not a clone of its own, but part of {}", clone, git.folder().string());
  return {git,
          {kClblastSet, clblast_sources(clone)},
          advice_on_kernel_sets(clone),
          [](const fs::path& root) { return checkout_options(root); },
          clblast_files,
          "CLBlast's issue for tuning results"};
}

}  // namespace hone
