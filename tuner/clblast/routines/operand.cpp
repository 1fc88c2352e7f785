#include "tuner/clblast/routines/operand.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/error.hpp"
#include "family/data/elements.hpp"

namespace hone::blas {
namespace {

constexpr std::size_t kMaxElements = std::size_t{1} << 24;

// The guard is at least this long and as long as the data, so that an overrun of a whole tile is
// seen instead of damaging the process.
constexpr std::size_t kMinGuard = 4096;

}  // namespace

Operand::Operand(std::string name, const Shape& shape, std::size_t gap, Precision precision,
                 cl_command_queue queue, Random& random)
    : name_(std::move(name)),
      shape_(shape),
      gap_(gap),
      precision_(shape.is_index ? Precision::kSingle : precision),
      queue_(queue) {
  const bool row_major = shape.layout == Layout::kRowMajor;
  const std::size_t lines = row_major ? shape.rows : shape.columns;
  const std::size_t length = row_major ? shape.columns : shape.rows;
  step_ = gap + (shape.storage == Storage::kBand ? shape.below + shape.above + 1 : length);
  if (lines > kMaxElements / step_) {
    throw Error("the row's tiles are too large to check: {} would have over {} elements", name_,
                kMaxElements);
  }
  stride_ = lines * step_ + gap;

  const std::size_t used = offset(shape.batches);
  const std::size_t count = used + std::max(used, kMinGuard);
  bytes_.resize(count * element_bytes(precision_));
  with_components(ElementType::of(precision_), [&]<typename Format>(Format) {
    for (std::size_t i = 0; i < Format::count(bytes_); ++i)
      Format::set(bytes_, i, 2 * random.uniform() - 1);
  });
  if (shape.structure == Structure::kHermitian) assign(matrix());

  cl_int status = CL_SUCCESS;
  buffer_.reset(clCreateBuffer(runtime::inspect_queue(queue).context, CL_MEM_READ_WRITE,
                               bytes_.size(), nullptr, &status));
  if (status != CL_SUCCESS) throw Error("cannot allocate {}: {}", name_, describe_status(status));
}

std::size_t Operand::position(std::size_t i, std::size_t j) const {
  const bool row_major = shape_.layout == Layout::kRowMajor;
  const std::size_t line = row_major ? i : j;
  const std::size_t place = row_major ? j : i;
  const std::size_t before_diagonal = row_major ? shape_.below : shape_.above;
  if (shape_.storage == Storage::kFull) return line * step_ + place;
  if (shape_.storage == Storage::kBand) return line * step_ + before_diagonal + place - line;
  if (before_diagonal > 0) return line * (line + 1) / 2 + place;
  return line * (2 * shape_.rows - line - 1) / 2 + place;
}

template <typename Visit>
void Operand::for_each_stored(std::size_t batch, const Visit& visit) const {
  for (std::size_t i = 0; i < shape_.rows; ++i) {
    const std::size_t end = std::min(shape_.columns, i + shape_.above + 1);
    for (std::size_t j = i - std::min(i, shape_.below); j < end; ++j) {
      visit(i, j, offset(batch) + position(i, j));
    }
  }
}

void Operand::write(std::size_t position, Value value) {
  const ElementType type = ElementType::of(precision_);
  with_components(type, [&]<typename Format>(Format) {
    Format::set(bytes_, position * type.width, value.real());
    if (type.width == 2) Format::set(bytes_, 2 * position + 1, value.imag());
  });
}

Value Operand::read(const std::vector<char>& bytes, std::size_t position) const {
  const ElementType type =
      shape_.is_index ? ElementType{Component::kUint} : ElementType::of(precision_);
  return with_components(type, [&]<typename Format>(Format) {
    const auto part = [&](std::size_t i) { return static_cast<double>(Format::get(bytes, i)); };
    return type.width == 2 ? Value(part(2 * position), part(2 * position + 1)) : part(position);
  });
}

Matrix Operand::matrix(std::size_t batch) const {
  Matrix result(shape_.rows, shape_.columns);
  for_each_stored(batch, [&](std::size_t i, std::size_t j, std::size_t position) {
    Value value = read(bytes_, position);
    if (i == j && shape_.diagonal == Diagonal::kUnit) value = 1;
    if (i == j && shape_.structure == Structure::kHermitian) value = value.real();
    if (shape_.structure == Structure::kSymmetric) result(j, i) = value;
    if (shape_.structure == Structure::kHermitian) result(j, i) = std::conj(value);
    result(i, j) = value;
  });
  return result;
}

void Operand::assign(const Matrix& matrix) {
  for_each_stored(0, [&](std::size_t i, std::size_t j, std::size_t position) {
    write(position, matrix(i, j));
  });
}

void Operand::expect(const Matrix& matrix, std::size_t batch) {
  for_each_stored(batch, [&](std::size_t i, std::size_t j, std::size_t position) {
    expected_.emplace_back(position, matrix(i, j));
  });
}

void Operand::upload() {
  const cl_int status = clEnqueueWriteBuffer(queue_, buffer(), CL_TRUE, 0, bytes_.size(),
                                             bytes_.data(), 0, nullptr, nullptr);
  if (status != CL_SUCCESS) throw Error("cannot write {}: {}", name_, describe_status(status));
}

// Each addition rounds a partial sum, and these errors add up like a random walk. Partial sums are
// about as large as the largest result, or as the root of the term count where terms cancel.
double Operand::tolerance(std::size_t terms) const {
  if (shape_.is_index) return 0;
  const std::size_t part = component_bytes(precision_);
  const double rounding = part == 2 ? 0x1p-11 : part == 4 ? 0x1p-24 : 0x1p-53;
  const double root = std::sqrt(static_cast<double>(terms));
  double squared = root * root;
  for (const auto& entry : expected_) squared = std::max(squared, std::norm(entry.second));
  return 4 * rounding * (root + 2) * std::sqrt(squared);
}

std::vector<std::string> Operand::faults(std::size_t terms) const {
  std::vector<char> after(bytes_.size());
  const cl_int status = clEnqueueReadBuffer(queue_, buffer(), CL_TRUE, 0, after.size(),
                                            after.data(), 0, nullptr, nullptr);
  if (status != CL_SUCCESS) return {"leaves the device failing with " + describe_status(status)};

  const std::size_t size = element_bytes(precision_);
  const double allowed = tolerance(terms);
  std::size_t wrong = 0;
  double worst = 0;
  for (const auto& [position, value] : expected_) {
    const double squared = std::norm(read(after, position) - value);
    if (std::isnan(squared) || squared > allowed * allowed) {
      ++wrong;
      worst = std::isnan(squared) ? HUGE_VAL : std::max(worst, std::sqrt(squared));
    }
    // Any difference that then remains lies outside the output.
    std::memcpy(&after[position * size], &bytes_[position * size], size);
  }

  std::vector<std::string> faults;
  if (wrong > 0) {
    faults.push_back(
        fmt::format("gets {} of {} entries of {} wrong, by up to {:.3g} where rounding "
                    "explains {:.2g}",
                    wrong, expected_.size(), name_, worst, allowed));
  }
  if (after != bytes_) {
    std::size_t changed = 0;
    for (std::size_t at = 0; at < after.size(); at += size) {
      if (std::memcmp(&after[at], &bytes_[at], size) != 0) ++changed;
    }
    faults.push_back(
        fmt::format("writes {} elements outside the output, in the buffer of {}", changed, name_));
  }
  return faults;
}

}  // namespace hone::blas
