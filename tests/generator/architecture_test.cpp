#include "generator/fold/naming/architecture.hpp"

#include "base/text.hpp"
#include "clblast/naming.hpp"
#include "tests/generator/workspace.hpp"

namespace hone::test {
namespace {

std::string architectures_of(const std::string& model) {
  return join(nvidia_architectures(model), " ");
}

TEST(Architecture, KnowsModelsAsDriversAndPeopleSpellThem) {
  const std::pair<const char*, const char*> models[] = {
      {"GeForce 8800 GTX", "SM1.0"},
      {"GeForce 9800 GTX+", "SM1.1"},
      {"Quadro NVS 295", "SM1.1"},
      {"Tesla C1060", "SM1.3"},
      {"Tesla M2090", "SM2.0"},
      {"Quadro 2000M", "SM2.1"},
      {"NVS 5400M", "SM2.1"},
      {"Tesla K20Xm", "SM3.5"},
      {"Quadro K2000", "SM3.0"},
      {"Quadro K2200", "SM5.0"},
      {"GTX 960", "SM5.2"},
      {"GTX 960M", "SM5.0"},
      {"GTX 960 mobile", "SM5.0"},
      {"NVIDIA Tegra X1 (nvgpu)", "SM5.3"},
      {"Jetson Nano", "SM5.3"},
      {"1080 Ti", "SM6.1"},
      {"GeForce GTX 1060 6 GB/PCIe/SSE2", "SM6.1"},
      {"Quadro P400", "SM6.1"},
      {"Tesla V100S-PCIE-32GB", "SM7.0"},
      {"Quadro RTX 4000", "SM7.5"},
      {"GRID T4-16Q", "SM7.5"},
      {"NVIDIA T1000 8GB", "SM7.5"},
      {"NVIDIA A100-SXM4-40GB MIG 1g.5gb", "SM8.0"},
      {"NVIDIA RTX A1000 Laptop GPU", "SM8.6"},
      {"A6000", "SM8.6"},
      {"NVIDIA A10G", "SM8.6"},
      {"rtx3090", "SM8.6"},
      {"GA102 [GeForce RTX 3090]", "SM8.6"},
      {"Jetson Orin Nano", "SM8.7"},
      {"NVIDIA® GeForce RTX™ 4070 Ti SUPER", "SM8.9"},
      {"NVIDIA RTX 4000 SFF Ada Generation", "SM8.9"},
      {"NVIDIA H100 80GB HBM3", "SM9.0"},
      {"NVIDIA GH200 480GB", "SM9.0"},
      {"NVIDIA B200", "SM10.0"},
      {"NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition", "SM12.0"}};
  for (const auto& [model, architecture] : models)
    EXPECT_EQ(architectures_of(model), architecture) << model;
}

TEST(Architecture, NeverGuesses) {
  for (const char* model : {"", "NVIDIA", "NVS", "GeForce", "RTX 9090", "A10000", "GTX 10800",
                            "Radeon RX 580", "Intel Arc A770", "GeForce K20", "RTX 3090 Quantum"}) {
    EXPECT_EQ(architectures_of(model), "") << model;
  }
  for (const char* model :
       {"GeForce G210M", "Quadro FX 380", "GT 730", "GTX 860M", "TITAN X", "RTX 6000"}) {
    EXPECT_GT(nvidia_architectures(model).size(), 1) << model;
  }
  EXPECT_EQ(run({program("hone-db"), "architecture", "RTX 3090"}).out, "SM8.6\n");
  const Outcome ambiguous = run({program("hone-db"), "architecture", "GT 730"});
  EXPECT_EQ(ambiguous.status, 1);
  EXPECT_THAT(ambiguous.err, HasSubstr("ambiguous: it may be SM2.1 or SM3.5"));
}

TEST(Architecture, AgreesWithTheListOfOldModels) {
  const auto data = test_data();
  if (!data) GTEST_SKIP() << "no test data";
  const std::vector<std::string> lines = split(trim(content_of(*data / "nvidia-models.tsv")), '\n');
  ASSERT_GT(lines.size(), 100);
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const std::vector<std::string> fields = split(lines[i], '\t');
    if (fields[3] == "nvs") continue;
    EXPECT_THAT(nvidia_architectures(fields[2] + " " + fields[3]),
                testing::Contains("SM" + fields[1]))
        << lines[i];
  }
}

}  // namespace
}  // namespace hone::test
