#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tuner/clblast/library.hpp"

namespace hone {

enum class Breadth {
  // Leaves out routines that use the row just as a listed one does, as SYMM does through GEMM.
  // CLBlast compiles a whole program for each routine, which takes seconds on a CPU.
  kQuick,
  kEveryRoutine,
};

// The routines of CLBlast that use a family's row, such as "SYRK", the most fragile first. Empty
// where it has none in this precision. Throws an Error for a family that is not CLBlast's.
std::vector<std::string> routines_sharing(const std::string& family, Precision precision,
                                          Breadth breadth = Breadth::kQuick);

// Runs one routine with the row in force, compares its results with the host's, and returns what
// was wrong, a sentence each. It ends at its first failing case, which may have damaged memory.
//
// Every other family gets a fixed small row, so that the verdict is about this row alone. These
// overrides stay: set all families again before timing the library in the same process. A bad row
// can crash the process. Throws an Error where no verdict is possible: the row is incomplete or too
// large, the routine does not use it, or the device lacks the precision.
std::vector<std::string> check_routine(Library& library, cl_command_queue queue,
                                       Precision precision, const std::string& routine,
                                       const std::string& family, const NamedValues& row,
                                       std::uint64_t seed,
                                       const std::function<void()>& before_each_call);

}  // namespace hone
