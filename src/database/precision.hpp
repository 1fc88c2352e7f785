#ifndef HONE_DATABASE_PRECISION_HPP
#define HONE_DATABASE_PRECISION_HPP

namespace hone::database {

// The numbers are those in file names and on the command line.
enum class Precision : int {
  kHalf = 16,
  kSingle = 32,
  kDouble = 64,
  kComplexSingle = 3232,
  kComplexDouble = 6464,
};

}  // namespace hone::database

#endif
