// gemm through Hone::runtime against CBLAS, on random rows and products. --gtest_random_seed draws
// others. A device without NVIDIA's instructions gets them in plain OpenCL C. Real data goes
// through the complex routine too, with imaginary parts of zero.
#include <cblas.h>
#include <fmt/core.h>

#include <array>
#include <cmath>
#include <complex>
#include <limits>
#include <regex>
#include <stdexcept>

#include "family/data/elements.hpp"
#include "family/embedded.hpp"
#include "family/family_reader.hpp"
#include "runtime/driver.hpp"
#include "space/family_space.hpp"
#include "tests/support/support.hpp"

namespace hone::test {
namespace {

using Number = std::complex<double>;
using Numbers = std::vector<Number>;
using runtime::Owned;
using runtime::require_success;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

enum Method { kLocal, kDirect, kMma, kWgmma };

// A method in one precision, as it runs on some kind of device.
struct Variant {
  std::string name;
  Precision precision;
  Method method;
  int generation = 0;  // of NVIDIA's
  bool is_cpu = false;

  friend std::ostream& operator<<(std::ostream& out, const Variant& variant) {
    return out << variant.name << '_' << number_of(variant.precision);
  }
};

std::vector<Variant> variants() {
  std::vector<Variant> all;
  for (const Precision precision : kPrecisions) {
    all.push_back({"local", precision, kLocal});
    all.push_back({"direct", precision, kDirect});
    all.push_back({"direct_cpu", precision, kDirect, 0, true});
    all.push_back({"mma", precision, kMma, 90});
  }
  all.push_back({"mma_turing", Precision::kHalf, kMma, 75});
  all.push_back({"mma_ampere", Precision::kDouble, kMma, 80});
  all.push_back({"wgmma", Precision::kHalf, kWgmma, 90});
  return all;
}

// gemm's description, but certain that the device is the variant's kind.
std::string description_for(const Variant& variant) {
  std::string text(embedded_files().at("gemm/family.json"));
  for (const auto& [name, value] :
       {std::pair("sm", variant.generation), {"is_cpu", variant.is_cpu ? 1 : 0}}) {
    text = std::regex_replace(text, std::regex(fmt::format(R"("{}": "[^"]*")", name)),
                              fmt::format(R"("{}": "{}")", name, value));
  }
  return text;
}

// A batch of matrices in a buffer that ends with their last element.
struct Layout {
  std::int64_t rows, columns, batch, offset, ld, stride;

  std::size_t place(std::int64_t index, std::int64_t row = 0, std::int64_t column = 0) const {
    return static_cast<std::size_t>(offset + index * stride + column * ld + row);
  }
  std::size_t length() const { return place(batch - 1, rows - 1, columns - 1) + 1; }
};

// What a program is compiled for. Only the methods for matrix units depend on the unit.
struct Operand {
  std::int64_t transposition;
  std::int64_t unit;
};

struct Product {
  NamedValues sizes;
  Layout a, b, c;
};

cl_device_id first_device(cl_device_type type) {
  std::array<cl_platform_id, 16> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  cl_device_id device = nullptr;
  for (cl_platform_id platform : platforms) {
    if (platform != nullptr && clGetDeviceIDs(platform, type, 1, &device, nullptr) == CL_SUCCESS) {
      return device;
    }
  }
  return nullptr;
}

class Gemm : public testing::TestWithParam<Variant> {
 protected:
  static void SetUpTestSuite() {
    device = first_device(CL_DEVICE_TYPE_GPU);
    if (device == nullptr) device = first_device(CL_DEVICE_TYPE_ALL);
    ASSERT_NE(device, nullptr) << "there is no OpenCL device";
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = clCreateCommandQueue(context, device, 0, nullptr);
  }

  static void TearDownTestSuite() {
    clReleaseCommandQueue(queue);
    runtime::release_programs();
    clReleaseContext(context);
  }

  static Precision precision() { return GetParam().precision; }
  static bool uses_units() { return GetParam().generation > 0; }

  // A simulator is a thousand times slower, so it gets fewer products and smaller tiles.
  static bool is_simulated() {
    return runtime::query_text(device, CL_DEVICE_NAME).starts_with("Oclgrind");
  }

  // The device's own, or 0 if it is not NVIDIA's.
  static int generation() {
    const Device identity = runtime::identity_of(device);
    if (identity.vendor != "NVIDIA" || !identity.architecture.starts_with("SM")) return 0;
    return static_cast<int>(std::lround(10 * std::stod(identity.architecture.substr(2))));
  }

  static bool lacks_instructions() {
    return GetParam().method == kWgmma ? generation() != 90 : generation() < GetParam().generation;
  }

  // Compiling takes most of a test's time, and the instructions in plain C are slowest to compile.
  static std::size_t row_count() {
    if (!uses_units()) return GetParam().method == kLocal || GetParam().is_cpu ? 2 : 1;
    if (!lacks_instructions()) return 8;
    return precision() == Precision::kHalf && GetParam().generation == 90 ? 2 : 1;
  }

  runtime::Families families() const {
    runtime::Families own{{}, embedded_files()};
    own.files["gemm/builtin:common/numbers.cl"] = embedded_files().at("common/numbers.cl");
    own.files["gemm/family.json"] = description_;
    if (lacks_instructions()) own.files["gemm/nvidia.cl"] = plain_instructions_;
    return own;
  }

  std::int64_t between(std::int64_t least, std::int64_t most) {
    return least +
           static_cast<std::int64_t>(random_.below(static_cast<std::size_t>(most - least + 1)));
  }

  // Exact in every precision.
  Number draw_number() {
    const auto part = [&] { return static_cast<double>(between(-256, 256)) / 256; };
    return {part(), is_complex(precision()) ? part() : 0};
  }

  // A row of the method that the device can launch, with a tile of at most `area`.
  NamedValues draw_row(std::int64_t area) {
    Family narrowed = family_;
    const auto values_of = [&](const char* name) -> auto& {
      return std::ranges::find(narrowed.parameters, name, &Parameter::name)->values;
    };
    values_of("METHOD") = {GetParam().method};
    values_of("SPLIT_ITEMS") = {131072};
    const Space space = family_space(narrowed, constraint_rules(family_, kBuiltinSet, problem_));
    const std::int64_t reported = runtime::query_number<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
    for (int tries = 0; tries < 1000; ++tries) {
      const Configuration row = space.sample(random_).value();
      NamedValues named = name_values(family_.parameter_names(), row);
      const std::vector<std::int64_t> values = family_.bind(row, problem_);
      const std::int64_t items = set_.procedure.launches[0].local[0].evaluate(values);
      const std::int64_t exchanged = lacks_instructions() ? 24 * items : 0;
      const std::int64_t stated =
          generation() == 90 ? set_.procedure.local_memory_limit.evaluate(values) : 0;
      const std::int64_t tile = named["TILE_M"] * named["TILE_N"];
      if (is_simulated() && uses_units() && tile * named["DEPTH"] > 32768) continue;
      if (tile <= area &&
          set_.local_memory.evaluate(values) + exchanged < std::max(reported, stated) &&
          items <= runtime::query_number<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)) {
        return named;
      }
    }
    throw std::runtime_error("no row fits the device");
  }

  // Every column starts at a multiple of `unit` elements, and not all at one of twice that. A
  // stride of 0 gives every product the same matrix.
  Layout draw_layout(std::int64_t rows, std::int64_t columns, std::int64_t batch, std::int64_t unit,
                     bool may_repeat) {
    const std::int64_t ld = (((rows + unit - 1) / unit + between(0, 2)) | 1) * unit;
    const bool repeats = may_repeat && between(0, 3) == 0;
    const std::int64_t stride = repeats ? 0 : ld * columns + between(0, 2) * unit;
    return {rows, columns, batch, between(0, 3) * unit, ld, stride};
  }

  std::int64_t draw_unit() { return between(0, 2) == 0 ? 8 : 1 << between(0, 2); }

  // Sizes lie around the row's tile and slab. A deep product is one whose k can be split.
  Product draw_product(const NamedValues& row, const Operand& a, const Operand& b, bool is_deep) {
    const auto around = [&](const char* parameter) {
      const std::int64_t size = row.at(parameter);
      return between(0, 2) == 0 ? between(1, 2) * size : between(1, 2 * size + 3);
    };
    std::int64_t m = around("TILE_M");
    std::int64_t n = around("TILE_N");
    const std::int64_t deep = (GetParam().is_cpu ? 4096 : 1024) + between(0, 99);
    std::int64_t k = is_deep ? deep : around("DEPTH") * between(1, 3);
    // A column's length counts for the alignment too, and another alignment is another program.
    const auto align = [](std::int64_t& rows, const Operand& of) {
      if (uses_units()) rows = (rows + of.unit - 1) / of.unit * of.unit;
    };
    align(a.transposition == 0 ? m : k, a);
    align(b.transposition == 0 ? k : n, b);
    const std::int64_t batch =
        between(0, 1) == 0 || (is_simulated() && uses_units()) ? 1 : between(2, 3);
    const auto operand = [&](const Operand& of, std::int64_t rows, std::int64_t columns) {
      if (of.transposition != 0) std::swap(rows, columns);
      return draw_layout(rows, columns, batch, uses_units() ? of.unit : draw_unit(), true);
    };
    Product product{{{"m", m}, {"n", n}, {"k", k}, {"batch", batch}},
                    operand(a, m, k),
                    operand(b, k, n),
                    draw_layout(m, n, batch, draw_unit(), false)};
    product.sizes.insert({{"transpose_a", a.transposition}, {"transpose_b", b.transposition}});
    const auto add = [&](const std::string& name, const Layout& layout) {
      product.sizes.insert({{"ld" + name, layout.ld},
                            {name + "_offset", layout.offset},
                            {name + "_stride", layout.stride}});
    };
    add("a", product.a);
    add("b", product.b);
    add("c", product.c);
    return product;
  }

  // `gap` lies between the elements. They are NaN if they must not be read.
  Numbers draw_matrices(const Layout& layout, bool is_read, double gap) {
    Numbers numbers(layout.length(), gap);
    for (std::int64_t index = 0; index < layout.batch; ++index) {
      for (std::int64_t column = 0; column < layout.columns; ++column) {
        for (std::int64_t row = 0; row < layout.rows; ++row) {
          numbers[layout.place(index, row, column)] = is_read ? draw_number() : kNan;
        }
      }
    }
    return numbers;
  }

  template <typename Action>
  static void with_storage(Action action) {
    const std::size_t bytes = component_bytes(precision());
    if (bytes == 2) action(Components<Half, float>());
    if (bytes == 4) action(Components<float>());
    if (bytes == 8) action(Components<double>());
  }

  static Owned<cl_mem> upload(const Numbers& numbers) {
    std::string bytes(numbers.size() * element_bytes(precision()), '\0');
    with_storage([&](auto storage) {
      std::size_t place = 0;
      for (const Number& number : numbers) {
        storage.set(bytes, place++, number.real());
        if (is_complex(precision())) storage.set(bytes, place++, number.imag());
      }
    });
    return Owned<cl_mem>(
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data(), nullptr));
  }

  static Numbers download(cl_mem buffer, std::size_t length) {
    std::string bytes(length * element_bytes(precision()), '\0');
    require_success(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes.size(), bytes.data(), 0,
                                        nullptr, nullptr),
                    "clEnqueueReadBuffer");
    Numbers numbers(length);
    with_storage([&](auto storage) {
      std::size_t place = 0;
      for (Number& number : numbers) {
        number.real(storage.get(bytes, place++));
        if (is_complex(precision())) number.imag(storage.get(bytes, place++));
      }
    });
    return numbers;
  }

  static void multiply_on_host(const Product& product, Number alpha, const Numbers& a,
                               const Numbers& b, Number beta, Numbers& c) {
    const auto size = [&](const char* name) { return static_cast<int>(product.sizes.at(name)); };
    const auto transposition = [&](const char* name) {
      return static_cast<CBLAS_TRANSPOSE>(CblasNoTrans + size(name));
    };
    // Not every BLAS keeps the promise to leave a and b unread if alpha is zero.
    const int k = alpha == 0.0 ? 0 : size("k");
    for (int i = 0; i < size("batch"); ++i) {
      cblas_zgemm(CblasColMajor, transposition("transpose_a"), transposition("transpose_b"),
                  size("m"), size("n"), k, &alpha, &a[product.a.place(i)], size("lda"),
                  &b[product.b.place(i)], size("ldb"), &beta, &c[product.c.place(i)], size("ldc"));
    }
  }

  void check(const runtime::Kernel& gemm, const Product& product) {
    const Number alpha = between(0, 9) == 0 ? 0 : draw_number();
    const Number beta = between(0, 2) == 0 ? 0 : draw_number();
    SCOPED_TRACE(testing::Message()
                 << to_text(product.sizes) << " alpha=" << alpha << " beta=" << beta);
    const Numbers a = draw_matrices(product.a, alpha != 0.0, kNan);
    const Numbers b = draw_matrices(product.b, alpha != 0.0, kNan);
    Numbers expected = draw_matrices(product.c, beta != 0.0, 7);

    const Owned<cl_mem> buffers[] = {upload(a), upload(b), upload(expected)};
    std::vector<runtime::Argument> arguments = {{"alpha", alpha},
                                                {"beta", beta},
                                                {"a", buffers[0].get()},
                                                {"b", buffers[1].get()},
                                                {"c", buffers[2].get()}};
    for (const auto& [name, size] : product.sizes) arguments.emplace_back(name, size);
    gemm.run(arguments);
    const Numbers actual = download(buffers[2].get(), expected.size());
    multiply_on_host(product, alpha, a, b, beta, expected);

    const std::size_t bytes = component_bytes(precision());
    const double roundoff = bytes == 2 ? 1e-3 : bytes == 4 ? 1e-5 : 1e-13;
    const double typical = std::sqrt(static_cast<double>(product.sizes.at("k")));
    for (std::size_t i = 0; i < actual.size(); ++i) {
      if (std::abs(actual[i] - expected[i]) <= roundoff * (typical + std::abs(expected[i])))
        continue;
      FAIL() << "element " << i << " of c is " << actual[i] << ", not " << expected[i];
    }
  }

  bool is_split(const NamedValues& row, const Product& product) const {
    const std::vector<std::int64_t> values =
        family_.bind(family_.configuration_from(row), {precision(), product.sizes, {}});
    return set_.procedure.launches[1].when->evaluate(values) != 0;
  }

  static inline cl_device_id device = nullptr;
  static inline cl_context context = nullptr;
  static inline cl_command_queue queue = nullptr;

  const std::string description_ = description_for(GetParam());
  const std::string plain_instructions_ =
      content_of(source_folder() / "tests/gemm/plain_nvidia.cl");
  const Family family_ = parse_family(description_, "family.json");
  const KernelSet& set_ = family_.kernel_sets.at(kBuiltinSet);
  const Problem problem_{precision(), family_.sizes, {}};
  Random random_{static_cast<std::uint64_t>(GTEST_FLAG_GET(random_seed) * 10000 +
                                            number_of(precision()) + GetParam().generation)};
};

TEST_P(Gemm, AgreesWithCblas) {
  const bool is_double = component_bytes(precision()) == 8;
  if ((is_double || (uses_units() && precision() != Precision::kHalf)) &&
      runtime::query_number<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG) == 0) {
    GTEST_SKIP() << "the device lacks double precision";
  }
  if (GetParam().is_cpu && runtime::identity_of(device).type != "CPU" && !is_simulated()) {
    GTEST_SKIP() << "it needs a processor's stack";
  }
  const std::int64_t small_area = uses_units() || GetParam().method == kDirect ? 2048 : 128;
  const std::int64_t large_area = is_simulated() ? 4096 : lacks_instructions() ? 16384 : 65536;
  const int products = is_simulated() ? 4 : lacks_instructions() ? 12 : 24;

  // Each pair of transpositions is a program to compile, so a row has just one. Each matrix is
  // transposed for every other row, and in one of the complex precisions also conjugated.
  std::vector<std::int64_t> of_a = {0, is_double ? 1 : 2};
  std::vector<std::int64_t> of_b = {0, is_double ? 2 : 1};
  for (std::size_t r = 0; r < row_count(); ++r) {
    if (r % 2 == 0) {
      random_.shuffle(of_a);
      random_.shuffle(of_b);
    }
    const NamedValues row = draw_row(r == 0 ? small_area : large_area);
    SCOPED_TRACE(to_text(row));
    const runtime::Kernel gemm(queue, families(), "gemm", precision(),
                               {.row = row, .cache_folder = ""});
    const Operand a{of_a[r % 2], draw_unit()};
    const Operand b{of_b[r % 2], draw_unit()};
    for (int i = 0; i < products; ++i) {
      const bool is_deep =
          r == 0 ? i % 8 == 0 && (!is_simulated() || GetParam().method == kLocal)
                 : i == 0 && !is_simulated() && !lacks_instructions() && !GetParam().is_cpu;
      const Product product = draw_product(row, a, b, is_deep);
      ASSERT_NO_FATAL_FAILURE(check(gemm, product));
      ASSERT_TRUE(r > 0 || !is_deep || is_split(row, product)) << "add_parts is no longer reached";
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Gemm, testing::ValuesIn(variants()), testing::PrintToStringParamName());

}  // namespace
}  // namespace hone::test
