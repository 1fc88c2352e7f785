// gemm through Hone::runtime against CBLAS, on random rows and products. --gtest_random_seed draws
// others. Real data goes through the complex routine too, with imaginary parts of zero.
#include <cblas.h>

#include <array>
#include <cmath>
#include <complex>
#include <limits>

#include "family/data/elements.hpp"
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

// A batch of matrices in a buffer that ends with their last element.
struct Layout {
  std::int64_t rows, columns, batch, offset, ld, stride;

  std::size_t place(std::int64_t index, std::int64_t row = 0, std::int64_t column = 0) const {
    return static_cast<std::size_t>(offset + index * stride + column * ld + row);
  }
  std::size_t length() const { return place(batch - 1, rows - 1, columns - 1) + 1; }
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

class Gemm : public testing::TestWithParam<Precision> {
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

  std::int64_t between(std::int64_t least, std::int64_t most) {
    return least +
           static_cast<std::int64_t>(random_.below(static_cast<std::size_t>(most - least + 1)));
  }

  // Exact in every precision.
  Number draw_number() {
    const auto part = [&] { return static_cast<double>(between(-256, 256)) / 256; };
    return {part(), is_complex(GetParam()) ? part() : 0};
  }

  // A row that the device can launch, with a tile of at most `area`.
  NamedValues draw_row(std::int64_t area) {
    const Space space = family_space(family_, constraint_rules(family_, kBuiltinSet, problem_));
    for (;;) {
      const Configuration row = space.sample(random_).value();
      NamedValues named = name_values(family_.parameter_names(), row);
      const std::vector<std::int64_t> values = family_.bind(row, problem_);
      if (named["TILE_M"] * named["TILE_N"] <= area &&
          set_.local_memory.evaluate(values) <
              runtime::query_number<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE) &&
          set_.procedure.launches[0].local[0].evaluate(values) <=
              runtime::query_number<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)) {
        return named;
      }
    }
  }

  // Half of all layouts allow vector loads. A stride of 0 gives every product the same matrix.
  Layout draw_layout(std::int64_t rows, std::int64_t columns, std::int64_t batch, bool may_repeat) {
    const std::int64_t unit = between(0, 1) == 0 ? 1 : 4;
    const std::int64_t ld = (rows + unit - 1) / unit * unit + between(0, 2) * unit;
    const bool repeats = may_repeat && between(0, 3) == 0;
    const std::int64_t stride = repeats ? 0 : ld * columns + between(0, 2) * unit;
    return {rows, columns, batch, between(0, 3) * unit, ld, stride};
  }

  // Sizes lie around the row's tile and slab. A deep product is one whose k can be split.
  Product draw_product(const NamedValues& row, std::int64_t transpose_a, std::int64_t transpose_b,
                       bool is_deep) {
    const auto around = [&](const char* parameter) {
      const std::int64_t size = row.at(parameter);
      return between(0, 2) == 0 ? between(1, 2) * size : between(1, 2 * size + 3);
    };
    const std::int64_t m = around("TILE_M");
    const std::int64_t n = around("TILE_N");
    const std::int64_t k = is_deep ? between(512, 700) : around("DEPTH");
    const std::int64_t batch = between(0, 1) == 0 ? 1 : between(2, 3);
    Product product{
        {{"m", m}, {"n", n}, {"k", k}, {"batch", batch}},
        transpose_a != 0 ? draw_layout(k, m, batch, true) : draw_layout(m, k, batch, true),
        transpose_b != 0 ? draw_layout(n, k, batch, true) : draw_layout(k, n, batch, true),
        draw_layout(m, n, batch, false)};
    product.sizes.insert({{"transpose_a", transpose_a}, {"transpose_b", transpose_b}});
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
    const std::size_t bytes = component_bytes(GetParam());
    if (bytes == 2) action(Components<Half, float>());
    if (bytes == 4) action(Components<float>());
    if (bytes == 8) action(Components<double>());
  }

  static Owned<cl_mem> upload(const Numbers& numbers) {
    std::string bytes(numbers.size() * element_bytes(GetParam()), '\0');
    with_storage([&](auto storage) {
      std::size_t place = 0;
      for (const Number& number : numbers) {
        storage.set(bytes, place++, number.real());
        if (is_complex(GetParam())) storage.set(bytes, place++, number.imag());
      }
    });
    return Owned<cl_mem>(
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data(), nullptr));
  }

  static Numbers download(cl_mem buffer, std::size_t length) {
    std::string bytes(length * element_bytes(GetParam()), '\0');
    require_success(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes.size(), bytes.data(), 0,
                                        nullptr, nullptr),
                    "clEnqueueReadBuffer");
    Numbers numbers(length);
    with_storage([&](auto storage) {
      std::size_t place = 0;
      for (Number& number : numbers) {
        number.real(storage.get(bytes, place++));
        if (is_complex(GetParam())) number.imag(storage.get(bytes, place++));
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

    const std::size_t bytes = component_bytes(GetParam());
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
        family_.bind(family_.configuration_from(row), {GetParam(), product.sizes, {}});
    return set_.procedure.launches[1].when->evaluate(values) != 0;
  }

  static inline cl_device_id device = nullptr;
  static inline cl_context context = nullptr;
  static inline cl_command_queue queue = nullptr;

  const Family& family_ = *find_builtin_family("gemm");
  const KernelSet& set_ = family_.kernel_sets.at(kBuiltinSet);
  const Problem problem_{GetParam(), family_.sizes, {}};
  const int seed_ = GTEST_FLAG_GET(random_seed);
  Random random_{static_cast<std::uint64_t>(seed_ * 10000 + number_of(GetParam()))};
};

TEST_P(Gemm, AgreesWithCblas) {
  if (component_bytes(GetParam()) == 8 &&
      runtime::query_number<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG) == 0) {
    GTEST_SKIP() << "the device lacks double precision";
  }
  // A simulator is a thousand times slower, so it gets fewer products and smaller tiles.
  const bool is_simulated = runtime::query_text(device, CL_DEVICE_NAME).starts_with("Oclgrind");
  const std::vector<NamedValues> rows = {draw_row(128), draw_row(is_simulated ? 4096 : 65536)};

  // Each pair of transpositions is a program to compile, so a row has just one. Each matrix is
  // transposed for one row, and in one of the complex precisions also conjugated.
  const bool is_double = component_bytes(GetParam()) == 8;
  std::vector<std::int64_t> of_a = {0, is_double ? 1 : 2};
  std::vector<std::int64_t> of_b = {0, is_double ? 2 : 1};
  random_.shuffle(of_a);
  random_.shuffle(of_b);
  int splits = 0;
  for (std::size_t r = 0; r < rows.size(); ++r) {
    SCOPED_TRACE(to_text(rows[r]));
    const runtime::Kernel gemm(queue, "gemm", GetParam(), {.row = rows[r], .cache_folder = ""});
    for (int i = 0; i < (is_simulated ? 8 : 32); ++i) {
      const bool is_deep = i % 4 == 0 && (r == 0 || (!is_simulated && i == 0));
      const Product product = draw_product(rows[r], of_a[r], of_b[r], is_deep);
      ASSERT_NO_FATAL_FAILURE(check(gemm, product));
      splits += is_split(rows[r], product) ? 1 : 0;
    }
  }
  if (seed_ == 0) {
    EXPECT_GT(splits, 0) << "the usual draws no longer reach add_parts";
  }
}

INSTANTIATE_TEST_SUITE_P(, Gemm, testing::ValuesIn(kPrecisions),
                         [](const auto& each) { return std::to_string(number_of(each.param)); });

}  // namespace
}  // namespace hone::test
