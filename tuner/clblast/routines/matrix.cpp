#include "tuner/clblast/routines/matrix.hpp"

namespace hone::blas {

Matrix transposed(const Matrix& matrix, Transpose transpose) {
  if (transpose == Transpose::kNo) return matrix;
  Matrix result(matrix.columns, matrix.rows);
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    for (std::size_t j = 0; j < matrix.columns; ++j) {
      result(j, i) = transpose == Transpose::kConjugate ? std::conj(matrix(i, j)) : matrix(i, j);
    }
  }
  return result;
}

Matrix operator*(const Matrix& left, const Matrix& right) {
  Matrix result(left.rows, right.columns);
  for (std::size_t i = 0; i < left.rows; ++i) {
    for (std::size_t l = 0; l < left.columns; ++l) {
      const Value a = left(i, l);
      const Value* b = &right(l, 0);
      Value* sum = &result(i, 0);
      // Written out, since std::complex tests every product for infinities.
      for (std::size_t j = 0; j < right.columns; ++j) {
        sum[j] += Value(a.real() * b[j].real() - a.imag() * b[j].imag(),
                        a.real() * b[j].imag() + a.imag() * b[j].real());
      }
    }
  }
  return result;
}

Matrix operator*(Value factor, Matrix matrix) {
  for (Value& value : matrix.values) value *= factor;
  return matrix;
}

Matrix operator+(Matrix left, const Matrix& right) {
  for (std::size_t i = 0; i < left.values.size(); ++i) left.values[i] += right.values[i];
  return left;
}

}  // namespace hone::blas
