#include "generator/clblast/migrate.hpp"

#include "tests/generator/workspace.hpp"

namespace hone::test {
namespace {

Remarks migrate_text(Workspace& tree, const std::string& text) {
  const Migration migration = plan_migration({tree.add_text(text, "old.hpp")}, tree.options.folder);
  apply_changes(tree.options.folder, migration.files);
  return migration.remarks;
}

TEST(Migrate, PairsKeepTheirNamesWhateverTheirOrder) {
  Workspace tree(true);
  const Remarks remarks = migrate_text(tree, R"(const Entry One = {"Demo", Precision::kSingle, {
    {CL_DEVICE_TYPE_GPU, "NVIDIA Corporation", {
      {"Tesla K20m", {{"B", 2}, {"A", 1}}}, {"Tesla K40m", {{"B", 4}}}}},
    {kDeviceTypeGPU, kDeviceVendorAMD, {{"Tahiti", {{"A", 5}, {"B", 6}}}}},
    {CL_DEVICE_TYPE_ALL, kDefault, {{kDefault, {{"A", 8}, {"B", 9}}}}}}};
    const Entry Two = {"Demo", Precision::kDouble, {
    {kDeviceTypeAll, "default", {{"default", {{"A", 7}, {"B", 7}}}}}}};)");
  EXPECT_EQ(tree.find(gpu("Tesla K20m", "SM3.5")), "device A=1 B=2");
  EXPECT_EQ(tree.find(gpu("Tesla K40m", "SM3.5")), "device A=8 B=4");
  EXPECT_THAT(remarks.warnings,
              testing::Contains(HasSubstr("Tesla K40m lacked parameters, and gets A=8")));
  EXPECT_EQ(tree.find(gpu("AMD Radeon HD 7970", "Tahiti", "AMD")), "architecture A=5 B=6");
  EXPECT_EQ(tree.find(gpu("A"), "demo", Precision::kDouble), "global A=7 B=7");
}

TEST(Migrate, PartsNamesThatRanTogether) {
  Workspace tree(true);
  migrate_text(tree, R"(const Entry One = {"Demo", Precision::kSingle, {"WGS" "VW"}, {
    {kDeviceTypeAll, "default", {{"default", {64, 2}}}}}};)");
  EXPECT_EQ(tree.find(gpu("A")), "global VW=2 WGS=64");
}

TEST(Migrate, TurnsTheThresholdsVolumeIntoItsSide) {
  Workspace tree(true);
  migrate_text(tree, R"(const Entry One = {"KernelSelection", Precision::kSingle, {"T"}, {
    {kDeviceTypeAll, "default", {{"default", {512*512*512}}}}}};)");
  EXPECT_EQ(tree.find(gpu("A"), "gemm_routine"), "global T=512");
}

TEST(Migrate, NeverOverwritesOtherRows) {
  Workspace tree(true);
  tree.add(demo_result(gpu("A"), {{{1, 1}, 1}}));
  tree.generate();
  EXPECT_THAT(error_of([&] {
                migrate_text(tree, R"(const Entry One = {"Demo", Precision::kSingle, {"A"}, {
                  {kDeviceTypeAll, "default", {{"default", {1}}}}}};)");
              }),
              HasSubstr("exists and has other rows"));
}

}  // namespace
}  // namespace hone::test
