#pragma once

#include <filesystem>

#include "clblast/naming.hpp"
#include "tables/header.hpp"
#include "tables/known_rows.hpp"

namespace hone {

inline constexpr std::size_t kClblastSlots = 16;

// Reads every form of CLBlast's headers since 2015, and searches them as CLBlast does.
extern const Dialect kClblastDialect;

// The database folder of a CLBlast checkout. Throws an Error if it is not one.
std::filesystem::path clblast_database_folder(const std::filesystem::path& checkout);

// The rows in a CLBlast checkout.
inline KnownRows clblast_rows(const std::filesystem::path& checkout) {
  return KnownRows::of_tree(checkout / "src" / "database", kClblastDialect);
}

}  // namespace hone
