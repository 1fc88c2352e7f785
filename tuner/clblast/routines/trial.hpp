#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <type_traits>
#include <vector>

#include "tuner/clblast/routines/operand.hpp"

namespace hone::blas {

// A routine uses those of the three sizes that it has.
struct Size {
  std::size_t m = 1;
  std::size_t n = 1;
  std::size_t k = 1;
  // No offsets, increments or padded lines, as CLBlast's fast kernels require.
  bool tight = false;
};

struct Case : Size {
  Layout layout = Layout::kRowMajor;
  Transpose a_transpose = Transpose::kNo;
  Transpose b_transpose = Transpose::kNo;
  Triangle triangle = Triangle::kUpper;
  Diagonal diagonal = Diagonal::kNonUnit;
  Side side = Side::kLeft;
  KernelMode mode = KernelMode::kCrossCorrelation;
};

class Trial;

struct Routine {
  enum Precisions { kAll, kReal, kComplex, kNotHalf };

  // As in C, less the prefix.
  std::string name;
  // Makes the operands, says what is expected of them and calls the library.
  void (*run)(Trial&);
  // The sizes it has (m, n, k) and the options it takes, the first varying fastest: Layout, A and B
  // transposed, A Transposed in one way only, triangle (Uplo), Diagonal, Side, Flipped filters.
  std::string arguments;
  Precisions precisions = kAll;
  // Of its special matrix.
  Structure structure = Structure::kGeneral;
  Storage storage = Storage::kFull;
};

const std::vector<Routine>& routines();

// One case of one routine.
class Trial : public Case {
 public:
  Trial(const Case& options, const Routine& tried, Library& library, cl_command_queue queue,
        Precision numbers, Random& source);

  Operand& add(const std::string& name, const Shape& shape);
  Operand& vector(const std::string& name, std::size_t length, std::size_t batches = 1);
  // Stored so that it is rows by columns once `transpose` is applied.
  Operand& general(const std::string& name, std::size_t rows, std::size_t columns,
                   Transpose transpose = Transpose::kNo, std::size_t batches = 1);
  // Square, with the routine's structure and storage.
  Operand& special(const std::string& name, std::size_t order);
  // The numbers of an image or its filters: after an offset, but with no gaps.
  Operand& block(const std::string& name, std::size_t length);

  // Calls the routine and notes its faults. An Operand stands for its buffer, offset and step.
  template <typename... Arguments>
  void call(std::size_t terms, const Arguments&... arguments) {
    for (Operand& operand : operands_) operand.upload();
    judge(terms, expand<sizeof...(Arguments)>(arguments...));
  }

  // Each starts with a verb: "gets 3 of 9 entries of C wrong, ...".
  const std::vector<std::string>& faults() const { return faults_; }

  const Routine& routine;
  const Precision precision;
  const Value alpha;
  const Value beta;
  Random& random;

 private:
  // Moves each of the first `kLeft` arguments to the end, spelling out operands on the way.
  template <std::size_t kLeft, typename First, typename... Rest>
  int expand(const First& first, const Rest&... rest) {
    if constexpr (kLeft == 0) {
      return library_.call(queue_, precision, routine.name, first, rest...);
    } else if constexpr (std::is_same_v<First, Operand>) {
      return expand<kLeft - 1>(rest..., first.buffer(), first.offset(), first.step());
    } else {
      return expand<kLeft - 1>(rest..., first);
    }
  }

  void judge(std::size_t terms, int status);

  Library& library_;
  cl_command_queue queue_;
  std::deque<Operand> operands_;
  std::vector<std::string> faults_;
};

}  // namespace hone::blas
