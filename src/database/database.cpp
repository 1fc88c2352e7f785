#include "database/database.hpp"

#ifdef HONE_HAS_TABLES
#include "database/kernels/tables.hpp"
#endif

namespace hone::database {

const Tables& builtin_tables() {
#ifdef HONE_HAS_TABLES
  return tables();
#else
  static const Tables none;
  return none;
#endif
}

}  // namespace hone::database
