#include <database/database.hpp>

// Succeeds if the lookup gives an unknown device each table's global default.
int main() {
  namespace database = hone::database;
  const database::Device unknown{"No such vendor", "GPU", "", "No such device"};
  for (const database::Table* table : database::builtin_tables()) {
    const auto match = database::lookup(table->family, table->precision, unknown);
    if (!match || match->level != database::Level::kGlobal) return 1;
  }
  return database::lookup("no_such_family", database::Precision::kSingle, unknown) ? 1 : 0;
}
