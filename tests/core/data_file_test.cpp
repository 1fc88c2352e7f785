#include "family/data/data_file.hpp"

#include "base/random.hpp"
#include "tests/support/support.hpp"

namespace hone {
namespace {

using testing::HasSubstr;

template <typename Number>
std::string raw(const std::vector<Number>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                const std::string& fortran = "False") {
  const std::string header =
      "{'descr': '" + type + "', 'fortran_order': " + fortran + ", 'shape': (" + shape + "), }\n";
  return std::string("\x93NUMPY\1\0", 8) +
         raw<std::uint16_t>({static_cast<std::uint16_t>(header.size())}) + header + data;
}

std::string npy_error(const std::string& bytes, Component component = Component::kUchar) {
  return test::error_of([&] { parse_npy(bytes, {component}, "a.npy"); });
}

TEST(DataFile, ConvertsNumpysTypesToTheBuffers) {
  EXPECT_EQ(parse_npy(npy("<f8", "2, 1", raw<double>({0.5, -2})), {Component::kFloat, 2}, "a"),
            raw<float>({0.5, -2}));
  EXPECT_EQ(parse_npy(npy("<i8", "2,", raw<std::int64_t>({7, -2})), {Component::kShort}, "a"),
            raw<std::int16_t>({7, -2}));
}

TEST(DataFile, GivesTheSameValuesInEitherOrderAndByteOrder) {
  EXPECT_EQ(parse_npy(npy("|u1", "2, 1, 3", "adbecf", "True"), {Component::kUchar}, "a"), "abcdef");
  EXPECT_EQ(parse_npy(npy(">u2", "2,", std::string("\1\0\0\2", 4)), {Component::kInt}, "a"),
            raw<std::int32_t>({256, 2}));
}

TEST(DataFile, IsKnownByItsContent) {
  const test::TempFolder folder;
  const auto read = [&](const std::string& bytes, Component component = Component::kFloat) {
    replace_file(folder / "data.bin", bytes);
    return read_data_file(folder / "data.bin", {component});
  };
  EXPECT_EQ(read(npy("<f8", "1,", raw<double>({0.5}))), raw<float>({0.5}));
  EXPECT_EQ(read(raw<float>({1, 2})), raw<float>({1, 2}));
  EXPECT_EQ(read("1.5\n2.5\n", Component::kUchar), "1.5\n2.5\n");
  EXPECT_THAT(test::error_of([&] { read("1.5\n2.5\n"); }), HasSubstr("it is text"));
  EXPECT_THAT(test::error_of([&] { read("PK\3\4\1\1arr_0.npy\1"); }), HasSubstr("archive"));
}

TEST(DataFile, SaysWhatIsWrong) {
  EXPECT_THAT(npy_error(npy("<i8", "1,", raw<std::int64_t>({256}))),
              HasSubstr("256, which the type uchar cannot hold"));
  EXPECT_THAT(npy_error(npy("<f8", "", raw<double>({0.5}))), HasSubstr("cannot hold"));
  EXPECT_THAT(npy_error(npy("|u1", "3,", "ab")),
              HasSubstr("states 3 values of 1 bytes, but 2 bytes follow"));
  EXPECT_THAT(npy_error("1, 2, 3, 4, 5, 6"), HasSubstr("not a .npy file"));
}

TEST(DataFile, DamagedBytesAreReadOrRefusedByName) {
  Random random(1);
  for (int run = 0; run < 2000; ++run) {
    std::string bytes = npy("<i4", "2, 2", raw<std::int32_t>({1, 2, 3, 4}));
    bytes[random.below(bytes.size())] = static_cast<char>(random.next());
    if (run % 4 == 0) bytes.resize(random.below(bytes.size()));
    ASSERT_THAT(npy_error(bytes, Component::kHalf),
                testing::AnyOf("no error", testing::StartsWith("a.npy: ")));
  }
}

}  // namespace
}  // namespace hone
