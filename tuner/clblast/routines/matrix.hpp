#pragma once

#include <cstddef>
#include <vector>

#include "tuner/clblast/library.hpp"

namespace hone::blas {

// A plain matrix on the host, for references. A vector is one column.
struct Matrix {
  Matrix(std::size_t row_count, std::size_t column_count)
      : rows(row_count), columns(column_count), values(rows * columns) {}

  Value& operator()(std::size_t i, std::size_t j) { return values[i * columns + j]; }
  const Value& operator()(std::size_t i, std::size_t j) const { return values[i * columns + j]; }

  std::size_t rows;
  std::size_t columns;
  std::vector<Value> values;
};

Matrix transposed(const Matrix& matrix, Transpose transpose);
Matrix operator*(const Matrix& left, const Matrix& right);
Matrix operator*(Value factor, Matrix matrix);
Matrix operator+(Matrix left, const Matrix& right);

}  // namespace hone::blas
