#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <set>
#include <utility>

#include "tuner/search/candidates.hpp"
#include "tuner/search/progress.hpp"
#include "tuner/search/search.hpp"

namespace hone {
namespace {

constexpr std::size_t kRandomStarts = 10;
constexpr std::size_t kMostModelled = 240;
constexpr std::size_t kMostListedCandidates = 2000;
constexpr std::size_t kSampledCandidates = 600;
constexpr std::size_t kKeptCandidates = 300;
constexpr std::size_t kCentres = 8;
constexpr std::size_t kJointMoves = 120;

struct Trial {
  Configuration values;
  Point point;
  std::optional<Observation> outcome;  // none while it is being tried
  std::optional<double> expected_ms;

  std::optional<double> time_ms() const { return outcome ? outcome->time_ms : std::nullopt; }
};

class ModelSearch final : public Search {
 public:
  ModelSearch(Space space, std::uint64_t seed)
      : space_(std::move(space)),
        random_(seed),
        fallback_(make_random_search(space_, random_.next())),
        members_(space_.list(kMostListedCandidates)),
        features_(space_.dimensions()),
        model_(features_),
        progress_(space_.estimated_size()) {}

  std::optional<Configuration> propose() override {
    std::optional<Configuration> choice;
    if (trials_.size() >= kRandomStarts && ranking_.size() >= 3) {
      if (trials_.size() >= next_round_) start_round();
      choice = most_promising();
    }
    if (!choice) choice = fallback_->propose();
    if (choice) reserve(*choice);
    exhausted_ = !choice;
    return choice;
  }

  void reserve(const Configuration& configuration) override {
    if (!index_.emplace(configuration, trials_.size()).second) return;
    trials_.push_back({configuration, features_.of(configuration), {}, {}});
    fallback_->reserve(configuration);
  }

  void observe(const Configuration& configuration, const Observation& observation) override {
    reserve(configuration);
    const std::size_t index = index_.at(configuration);
    if (trials_[index].outcome) return;
    trials_[index].outcome = observation;
    if (observation.time_ms) ranking_.emplace(*observation.time_ms, index);
    progress_.add(observation.time_ms);
  }

  bool converged() const override { return exhausted_ || progress_.converged(); }
  double expected_gain() const override {
    return exhausted_ ? 0 : std::max(0.002, progress_.recent_gain());
  }

 private:
  std::vector<double> speeds() const {
    std::vector<double> values;
    for (const std::size_t index : modelled_)
      values.push_back(progress_.best_ms() /
                       trials_[index].time_ms().value_or(2 * progress_.best_ms()));
    return values;
  }

  void start_round() {
    next_round_ = trials_.size() + std::clamp<std::size_t>(trials_.size() / 8, 4, 32);
    std::set<std::size_t> chosen;
    for (auto it = ranking_.begin(); it != ranking_.end() && chosen.size() < kMostModelled / 2;
         ++it)
      chosen.insert(it->second);
    for (std::size_t i = trials_.size(); i-- > 0 && chosen.size() < kMostModelled;)
      chosen.insert(i);
    modelled_.assign(chosen.begin(), chosen.end());
    model_.clear();
    for (const std::size_t index : modelled_) model_.add(trials_[index].point);
    followed_ = trials_.size();
    model_.learn(speeds(), 3);
    std::set<Configuration> candidates;
    if (members_) {
      candidates.insert(members_->begin(), members_->end());
    } else {
      for (std::size_t i = 0; i < kSampledCandidates + kKeptCandidates; ++i) {
        if (auto member = space_.sample(random_)) candidates.insert(*member);
      }
      std::size_t centres = 0;
      for (auto it = ranking_.begin(); it != ranking_.end() && centres++ < kCentres; ++it) {
        for (auto& move : single_moves(space_, trials_[it->second].values, random_))
          candidates.insert(move);
        for (auto& move : joint_moves(space_, trials_[it->second].values, kJointMoves, random_))
          candidates.insert(move);
      }
    }
    blocks_.clear();
    blocks_.emplace_back(std::vector(candidates.begin(), candidates.end()), features_);
  }

  std::optional<Configuration> most_promising() {
    for (; followed_ < trials_.size(); ++followed_) {
      modelled_.push_back(followed_);
      model_.add(trials_[followed_].point);
    }
    const std::vector<double> values = speeds();
    const double level = model_.level_of(values);
    const std::vector<double> surprises = model_.surprises(values, level);
    const double variance =
        std::inner_product(surprises.begin(), surprises.end(), surprises.begin(), 1e-12) /
        static_cast<double>(values.size());
    std::optional<Configuration> best;
    double most = -1;
    for (CandidateBlock& block : blocks_) {
      block.follow(model_);
      const std::vector<float> means = block.means(surprises, level);
      for (std::size_t i = 0; i < means.size(); ++i) {
        const double spread = std::sqrt(variance * std::max(block.uncertainties()[i], 1e-6F));
        const double z = (means[i] - 1) / spread;
        const double gain = spread * (z * std::erfc(-z / std::numbers::sqrt2) / 2 +
                                      std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi));
        if (gain <= most || index_.contains(block.configurations()[i])) continue;
        most = gain;
        best = block.configurations()[i];
      }
    }
    return best;
  }

  Space space_;
  Random random_;
  std::unique_ptr<Search> fallback_;
  std::optional<std::vector<Configuration>> members_;
  Features features_;
  TimingModel model_;
  SearchProgress progress_;
  std::vector<Trial> trials_;
  std::map<Configuration, std::size_t> index_;
  std::set<std::pair<double, std::size_t>> ranking_;
  std::vector<std::size_t> modelled_;
  std::vector<CandidateBlock> blocks_;
  std::size_t followed_ = 0;
  std::size_t next_round_ = 0;
  bool exhausted_ = false;
};

}  // namespace

std::unique_ptr<Search> make_model_search(Space space, std::uint64_t seed) {
  return std::make_unique<ModelSearch>(std::move(space), seed);
}

}  // namespace hone
