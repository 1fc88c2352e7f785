#pragma once

#include <filesystem>

#include "clblast/dialect.hpp"
#include "generator/fold/plan.hpp"

// Chooses the header dialect and the rule for defaults. `compat` asks for those of CLBlast's
// script. The remaining options are those of `others`.
namespace hone {

// It names devices as the checkout around the database folder does, or else as today's CLBlast.
std::shared_ptr<const TreeFormat> clblast_format(bool compat = false,
                                                 const std::filesystem::path& folder = {});

// For a CLBlast checkout. Throws an Error if it is not one.
GenerateOptions checkout_options(const std::filesystem::path& checkout, bool compat = false,
                                 GenerateOptions others = {});

// For a database folder, in the dialect of its headers, or in ours if it has none.
GenerateOptions tree_options(const std::filesystem::path& folder, bool compat = false,
                             GenerateOptions others = {});

}  // namespace hone
