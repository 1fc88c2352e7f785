#include "tuner/clblast/routines/trial.hpp"

#include "base/error.hpp"

namespace hone::blas {
namespace {

constexpr int kNoDoublePrecision = -2044;
constexpr int kNoHalfPrecision = -2045;

}  // namespace

Trial::Trial(const Case& options, const Routine& tried, Library& library, cl_command_queue queue,
             Precision numbers, Random& source)
    : Case(options),
      routine(tried),
      precision(numbers),
      alpha(0.75, is_complex(numbers) ? -0.5 : 0),
      beta(-1.25, is_complex(numbers) ? 0.25 : 0),
      random(source),
      library_(library),
      queue_(queue) {}

Operand& Trial::add(const std::string& name, const Shape& shape) {
  // Another gap for each operand, so that one's step cannot pass for another's.
  const std::size_t gap = tight ? 0 : 1 + operands_.size();
  return operands_.emplace_back(name, shape, gap, precision, queue_, random);
}

Operand& Trial::vector(const std::string& name, std::size_t length, std::size_t batches) {
  return add(name, {.rows = length, .batches = batches});
}

Operand& Trial::general(const std::string& name, std::size_t rows, std::size_t columns,
                        Transpose transpose, std::size_t batches) {
  if (transpose != Transpose::kNo) std::swap(rows, columns);
  return add(name, {.rows = rows, .columns = columns, .layout = layout, .batches = batches});
}

Operand& Trial::special(const std::string& name, std::size_t order) {
  const std::size_t band = routine.storage == Storage::kBand ? k : order;
  return add(name, {.rows = order,
                    .columns = order,
                    .layout = layout,
                    .below = triangle == Triangle::kLower ? band : 0,
                    .above = triangle == Triangle::kUpper ? band : 0,
                    .structure = routine.structure,
                    .storage = routine.storage,
                    .diagonal = diagonal});
}

Operand& Trial::block(const std::string& name, std::size_t length) {
  return add(name, {.columns = length});
}

void Trial::judge(std::size_t terms, int status) {
  const cl_int finished = clFinish(queue_);
  if (status == kNoDoublePrecision || status == kNoHalfPrecision) {
    throw Error("CLBlast cannot run precision {}: {}", number_of(precision),
                describe_status(status));
  }
  if (status != 0 || finished != CL_SUCCESS) {
    faults_.push_back("fails with " + describe_status(status != 0 ? status : finished));
    return;
  }
  for (const Operand& operand : operands_) {
    for (std::string& fault : operand.faults(terms)) faults_.push_back(std::move(fault));
  }
}

}  // namespace hone::blas
