#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "tuner/search/search.hpp"

namespace hone::bench {

// A made-up device for a tiled matrix product with two kernels and millions of configurations,
// since no space of that size has been recorded. Its times come from a rough model of occupancy and
// memory traffic, with random effects for every pair of values. The seed picks the device.
class SyntheticGemm {
 public:
  explicit SyntheticGemm(std::uint64_t seed) : effects_(std::size_t{64} * kCount * kCount) {
    Random random(seed);
    registers_ = 100 + 100 * random.uniform();
    traffic_ = 10 + 25 * random.uniform();
    direct_penalty_ = 0.85 + 0.5 * random.uniform();
    for (double& effect : effects_) effect = 0.02 * (random.uniform() - 0.5);
  }

  static Space space() {
    const std::vector<std::int64_t> flag = {0, 1};
    const std::vector<std::int64_t> tile = {16, 32, 64, 128};
    const std::vector<std::int64_t> threads = {4, 8, 16, 32};
    const std::vector<std::int64_t> width = {1, 2, 4, 8};
    return {{{"GEMMK", flag},
             {"KREG", {1, 2, 4, 8, 16}},
             {"KWG", {1, 16, 32, 64}},
             {"KWI", {1, 2, 4, 8, 16, 32}},
             {"MDIMA", threads},
             {"MDIMC", threads},
             {"MWG", tile},
             {"NDIMB", threads},
             {"NDIMC", threads},
             {"NWG", tile},
             {"SA", flag},
             {"SB", flag},
             {"STRM", flag},
             {"STRN", flag},
             {"VWM", width},
             {"VWN", width}},
            rules()};
  }

  // Without noise.
  Observation evaluate(const Configuration& c) const {
    const auto v = [&](std::size_t index) { return static_cast<double>(c[index]); };
    const double rows = v(kMwg) / v(kMdimc);
    const double columns = v(kNwg) / v(kNdimc);
    const double cost_s = std::min(20.0, 0.1 + rows * columns * v(kKwi) * v(kKreg) / 2000);
    const double threads = v(kMdimc) * v(kNdimc);
    const double registers = 24 + rows * columns + (rows + columns) * v(kKreg);
    if (std::min(registers, 255.0) * threads > 65536) return {std::nullopt, cost_s};

    const double staged = 4 * v(kKwg) * (v(kSa) * v(kMwg) + v(kSb) * v(kNwg));
    const double groups = std::floor(
        std::min({16.0, 65536 / (std::min(registers, 255.0) * threads), 131072 / (staged + 1)}));
    const auto side = [&](double tile, double own, double is_staged, double width, double strided) {
      const double conflicts = strided == 0 && own > width ? 1.5 : 1;
      const double share = c[kGemmk] == 1 ? 0.5 / std::sqrt(v(kKreg)) : is_staged == 1 ? 0 : 0.8;
      return traffic_ / tile / 4 + (0.6 + 4 * share) * conflicts / std::sqrt(std::min(width, 4.0)) *
                                       own / (rows * columns);
    };
    double time = 1 + side(v(kMwg), rows, v(kSa), v(kVwm), v(kStrm)) +
                  side(v(kNwg), columns, v(kSb), v(kVwn), v(kStrn));
    time *= 1 + 60 / (groups * threads) + 0.15 / groups + std::max(0.0, 32 / threads - 1);
    time *= 1 + std::max(0.0, registers / registers_ - 1);
    time *= 1 + 0.2 / (v(kKwi) * v(kKreg)) + rows * columns * v(kKwi) / 40000;
    time *= c[kGemmk] == 1 ? direct_penalty_ : 1 + 2 / v(kKwg);
    return {time * std::exp(pair_effects(c)), cost_s};
  }

 private:
  enum Index : std::uint8_t {
    kGemmk,
    kKreg,
    kKwg,
    kKwi,
    kMdima,
    kMdimc,
    kMwg,
    kNdimb,
    kNdimc,
    kNwg,
    kSa,
    kSb,
    kStrm,
    kStrn,
    kVwm,
    kVwn,
    kCount
  };

  static std::vector<Rule> rules() {
    using C = const Configuration&;
    std::vector<Rule> rules;
    const auto divides = [&](Index whole, Index a, Index b) {
      rules.push_back({"tiles", {whole, a, b}, [=](C c) { return c[whole] % (c[a] * c[b]) == 0; }});
    };
    const auto stages = [&](Index staging, Index computing) {
      rules.push_back({"staging", {kGemmk, kKwg, kMdimc, kNdimc, staging}, [=](C c) {
                         const std::int64_t threads = c[kMdimc] * c[kNdimc];
                         if (c[kGemmk] == 1) return c[staging] == c[computing];
                         return threads % c[staging] == 0 && c[kKwg] % (threads / c[staging]) == 0;
                       }});
    };
    divides(kMwg, kMdimc, kVwm);
    divides(kMwg, kMdima, kVwm);
    divides(kNwg, kNdimc, kVwn);
    divides(kNwg, kNdimb, kVwn);
    stages(kMdima, kMdimc);
    stages(kNdimb, kNdimc);
    for (const Index flag : {kSa, kSb, kStrm, kStrn}) {
      rules.push_back({"flags", {kGemmk, flag}, [=](C c) { return c[kGemmk] * c[flag] == 0; }});
    }
    rules.push_back(
        {"depth", {kGemmk, kKwg}, [](C c) { return (c[kGemmk] == 1) == (c[kKwg] == 1); }});
    rules.push_back({"unrolling", {kKwg, kKwi}, [](C c) { return c[kKwg] % c[kKwi] == 0; }});
    rules.push_back({"registers", {kGemmk, kKreg, kVwn}, [](C c) {
                       return c[kGemmk] == 1 ? c[kKreg] % c[kVwn] == 0 : c[kKreg] == 1;
                     }});
    rules.push_back({"local memory", {kKwg, kMwg, kNwg, kSa, kSb}, [](C c) {
                       return 4 * c[kKwg] * (c[kSa] * c[kMwg] + c[kSb] * c[kNwg]) <= 49152;
                     }});
    return rules;
  }

  double pair_effects(const Configuration& c) const {
    const auto level = [&](std::size_t i) {
      return static_cast<std::size_t>(
          std::countr_zero(static_cast<std::uint64_t>(2 * c[i]) | 256U) % 8);
    };
    double sum = 0;
    for (std::size_t i = 0; i < kCount; ++i) {
      for (std::size_t j = 0; j < i; ++j)
        sum += effects_[((i * kCount + j) * 8 + level(i)) * 8 + level(j)];
    }
    return sum;
  }

  double registers_;
  double traffic_;
  double direct_penalty_;
  std::vector<double> effects_;
};

}  // namespace hone::bench
