#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "base/random.hpp"
#include "runtime/driver.hpp"
#include "tuner/clblast/routines/matrix.hpp"

namespace hone::blas {

enum class Structure { kGeneral, kSymmetric, kHermitian, kTriangular };
enum class Storage { kFull, kBand, kPacked };

// Which entries of a matrix are stored, and how.
struct Shape {
  std::size_t rows = 1;
  std::size_t columns = 1;
  Layout layout = Layout::kRowMajor;
  // The stored diagonals on each side of the main one. A triangle has none on one side.
  std::size_t below = rows;
  std::size_t above = columns;
  Structure structure = Structure::kGeneral;
  Storage storage = Storage::kFull;
  Diagonal diagonal = Diagonal::kNonUnit;
  std::size_t batches = 1;
  // Holds a position, as an unsigned integer.
  bool is_index = false;
};

// One argument of a routine: random numbers in a buffer that is larger than they need.
class Operand {
 public:
  // `gap` elements lie before the first entry and between lines.
  Operand(std::string name, const Shape& shape, std::size_t gap, Precision precision,
          cl_command_queue queue, Random& random);

  cl_mem buffer() const { return buffer_.get(); }
  std::size_t offset(std::size_t batch = 0) const { return gap_ + batch * stride_; }
  // The leading dimension, or the increment of a vector.
  std::size_t step() const { return step_; }
  std::size_t stride() const { return stride_; }

  // The whole matrix that the stored entries stand for.
  Matrix matrix(std::size_t batch = 0) const;
  void assign(const Matrix& matrix);
  // Makes the stored entries an output. All else in the buffer must stay as it is.
  void expect(const Matrix& matrix, std::size_t batch = 0);

  void upload();
  // What is wrong with the buffer, given that each output is a sum of `terms` products.
  std::vector<std::string> faults(std::size_t terms) const;

 private:
  std::size_t position(std::size_t i, std::size_t j) const;
  template <typename Visit>
  void for_each_stored(std::size_t batch, const Visit& visit) const;
  void write(std::size_t position, Value value);
  Value read(const std::vector<char>& bytes, std::size_t position) const;
  double tolerance(std::size_t terms) const;

  std::string name_;
  Shape shape_;
  std::size_t gap_;
  Precision precision_;
  cl_command_queue queue_;
  std::size_t step_ = 0;
  std::size_t stride_ = 0;
  std::vector<char> bytes_;
  std::vector<std::pair<std::size_t, Value>> expected_;
  runtime::Owned<cl_mem> buffer_;
};

}  // namespace hone::blas
