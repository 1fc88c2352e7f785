#include "tuner/clblast/routines/routine_check.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "runtime/driver.hpp"
#include "tuner/clblast/routines/shared_rows.hpp"

namespace hone {
namespace blas {
namespace {

// Its cube is above any size here, and fits the library's 64 bits.
constexpr std::int64_t kAlwaysDirect = 1 << 20;

// Multiplications that the host spends on one size, beyond its first few cases.
constexpr std::size_t kWorkPerSize = std::size_t{1} << 25;
constexpr std::size_t kMinCasesPerSize = 4;

const SharedRow& find_shared_row(const std::string& family) {
  std::vector<std::string> names;
  for (const SharedRow& shared : shared_rows()) {
    if (shared.family == family) return shared;
    names.push_back(shared.family);
  }
  throw Error("{}", unknown_name("CLBlast family", family, names));
}

const Routine& find_routine(const std::string& name) {
  return *std::ranges::find(routines(), lower_case(name),
                            [](const Routine& routine) { return lower_case(routine.name); });
}

bool exists_in(const Routine& routine, Precision precision) {
  if (routine.precisions == Routine::kReal) return !is_complex(precision);
  if (routine.precisions == Routine::kComplex) return is_complex(precision);
  return routine.precisions == Routine::kAll || precision != Precision::kHalf;
}

void apply_rows(Library& library, cl_command_queue queue, Precision precision,
                const std::string& family, const NamedValues& row) {
  cl_device_id device = runtime::inspect_queue(queue).device;
  for (const SharedRow& shared : shared_rows()) {
    library.override_parameters(device, shared.family, precision,
                                shared.family == family ? row : shared.plain_row);
  }
  if (family == "xgemm_direct") {
    library.override_parameters(device, "gemm_routine", precision,
                                {{"XGEMM_MIN_INDIRECT_SIZE", kAlwaysDirect}});
  }
}

// Every combination of the routine's options, or the first few where the size is large.
std::vector<Case> cases_for(const Routine& routine, Precision precision, const Size& size) {
  std::vector<Case> cases = {Case{size}};
  for (const char option : routine.arguments) {
    const std::vector<Case> base = cases;
    const auto add = [&](auto field, auto value) {
      for (Case varied : base) {
        varied.*field = value;
        cases.push_back(varied);
      }
    };
    if (option == 'L') add(&Case::layout, Layout::kColumnMajor);
    if (option == 'U') add(&Case::triangle, Triangle::kLower);
    if (option == 'D') add(&Case::diagonal, Diagonal::kUnit);
    if (option == 'S') add(&Case::side, Side::kRight);
    if (option == 'F') add(&Case::mode, KernelMode::kConvolution);
    if (option == 'T') add(&Case::a_transpose, Transpose::kYes);
    if (option == 'A' || option == 'B') {
      const auto field = option == 'A' ? &Case::a_transpose : &Case::b_transpose;
      add(field, Transpose::kYes);
      if (is_complex(precision)) add(field, Transpose::kConjugate);
    }
  }
  // Making and comparing an entry costs about as much as this many multiplications.
  const std::size_t handling = 32;
  const std::size_t work = std::max(size.m, size.n) * size.n * (size.k + handling);
  cases.resize(std::min(cases.size(), std::max(kWorkPerSize / work, kMinCasesPerSize)));
  return cases;
}

std::string transpose_text(const char* matrix, Transpose transpose) {
  if (transpose == Transpose::kConjugate) return fmt::format("{} conjugated", matrix);
  return fmt::format("{} {}transposed", matrix, transpose == Transpose::kNo ? "not " : "");
}

// "n=67 k=17 (row-major, upper, A not transposed)"
std::string describe(const Trial& t) {
  std::vector<std::string> sizes;
  std::vector<std::string> options;
  const auto either = [&](bool first, const char* yes, const char* no) {
    options.emplace_back(first ? yes : no);
  };
  for (const char option : t.routine.arguments) {
    if (option == 'm') sizes.push_back(fmt::format("m={}", t.m));
    if (option == 'n') sizes.push_back(fmt::format("n={}", t.n));
    if (option == 'k') sizes.push_back(fmt::format("k={}", t.k));
    if (option == 'L') either(t.layout == Layout::kRowMajor, "row-major", "column-major");
    if (option == 'U') either(t.triangle == Triangle::kUpper, "upper", "lower");
    if (option == 'D') either(t.diagonal == Diagonal::kUnit, "unit", "non-unit");
    if (option == 'S') either(t.side == Side::kLeft, "left", "right");
    if (option == 'F') either(t.mode == KernelMode::kConvolution, "flipped", "not flipped");
    if (option == 'A' || option == 'T') options.push_back(transpose_text("A", t.a_transpose));
    if (option == 'B') options.push_back(transpose_text("B", t.b_transpose));
  }
  either(t.tight, "no offsets", "with offsets");
  return fmt::format("{} ({})", join(sizes, " "), join(options, ", "));
}

}  // namespace
}  // namespace blas

std::vector<std::string> routines_sharing(const std::string& family, Precision precision,
                                          Breadth breadth) {
  const blas::SharedRow& shared = blas::find_shared_row(family);
  const std::string further = breadth == Breadth::kEveryRoutine ? shared.further_routines : "";
  std::vector<std::string> names = split(shared.routines + " " + further, ' ');
  if (precision == Precision::kHalf && breadth == Breadth::kQuick) {
    std::ranges::replace(names, std::string("GEMMBATCHED"), std::string("GEMMSTRIDEDBATCHED"));
  }
  std::erase_if(names, [&](const std::string& name) {
    return name.empty() || !blas::exists_in(blas::find_routine(name), precision);
  });
  return names;
}

std::vector<std::string> check_routine(Library& library, cl_command_queue queue,
                                       Precision precision, const std::string& routine,
                                       const std::string& family, const NamedValues& row,
                                       std::uint64_t seed,
                                       const std::function<void()>& before_each_call) {
  const auto sharing = routines_sharing(family, precision, Breadth::kEveryRoutine);
  if (std::ranges::find(sharing, routine) == sharing.end()) {
    throw Error("{} does not use the {} row in precision {}", routine, family,
                number_of(precision));
  }
  const blas::SharedRow& shared = blas::find_shared_row(family);
  for (const auto& parameter : shared.plain_row) {
    if (!row.contains(parameter.first)) throw Error("the {} row lacks {}", family, parameter.first);
  }
  const std::vector<blas::Size> sizes = shared.sizes(row);
  blas::apply_rows(library, queue, precision, family, row);

  const blas::Routine& tried = blas::find_routine(routine);
  Random random(seed);
  std::vector<std::string> failures;
  for (const blas::Size& size : sizes) {
    for (const blas::Case& options : blas::cases_for(tried, precision, size)) {
      before_each_call();
      blas::Trial trial(options, tried, library, queue, precision, random);
      tried.run(trial);
      for (const std::string& fault : trial.faults()) {
        failures.push_back(fmt::format("{} at {} {}", routine, blas::describe(trial), fault));
      }
      if (!failures.empty()) return failures;
    }
  }
  return failures;
}

}  // namespace hone
