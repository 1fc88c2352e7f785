#include <algorithm>
#include <set>
#include <utility>

#include "tuner/search/candidates.hpp"
#include "tuner/search/forecast.hpp"
#include "tuner/search/niches.hpp"
#include "tuner/search/search.hpp"
#include "tuner/search/trials.hpp"

namespace hone {
namespace {

constexpr std::size_t kStarts = 5;
constexpr std::size_t kLeastSuccesses = 3;

// A small space's members are all candidates. A larger one's are sampled, kept from the last round,
// or moves from the fastest trials and the most promising candidates.
constexpr std::size_t kMostListedCandidates = 1500;
constexpr std::size_t kSampledCandidates = 600;
constexpr std::size_t kKeptCandidates = 200;
constexpr std::size_t kCentres = 6;
constexpr std::size_t kJointMoves = 100;

// Once the first region is known, most proposals go to niches and mirrors, a few to each visit.
constexpr std::size_t kEvaluationsBeforeNiches = 120;
constexpr std::size_t kProposalsPerVisit = 3;
constexpr std::size_t kProposalsPerCycle = 5;

class ModelSearch final : public Search {
 public:
  ModelSearch(Space space, std::uint64_t seed)
      : space_(std::move(space)),
        members_(space_.list(kMostListedCandidates)),
        random_(seed),
        random_search_(make_random_search(space_, random_.next())),
        forecast_(space_.dimensions()) {}

  std::optional<Configuration> propose() override {
    std::optional<Configuration> choice;
    if (trials_.size() < kStarts) {
      if (trials_.size() > 0) choice = far_from(trials_, space_, forecast_.features(), random_);
    } else if (trials_.successes() >= kLeastSuccesses) {
      if (observed_ >= next_round_) {
        start_round();
      } else {
        continue_round();
      }
      choice = next_in_niche();
      if (!choice) {
        std::vector<Configuration> best = most_promising(blocks_, 1);
        if (!best.empty()) choice = std::move(best.front());
      }
    }
    if (!choice) choice = random_search_->propose();
    if (choice) reserve(*choice);
    return choice;
  }

  void reserve(const Configuration& configuration) override {
    trials_.start(configuration);
    random_search_->reserve(configuration);
  }

  void observe(const Configuration& configuration, const Observation& observation) override {
    reserve(configuration);
    if (!trials_.finish(configuration, observation)) return;
    ++observed_;
    if (observation.time_ms)
      niches_.add(configuration, trials_.start(configuration), *observation.time_ms);
  }

 private:
  // Learning and gathering candidates are costly, so several proposals share them.
  void start_round() {
    next_round_ = observed_ + std::clamp<std::size_t>(observed_ / 8, 3, 32);
    std::vector<Configuration> kept = most_promising(blocks_, kKeptCandidates);
    forecast_.rebuild(trials_, random_);
    blocks_.clear();
    offered_.clear();
    centres_.clear();
    if (members_) return offer(*members_);
    for (std::size_t i = 0; i < kSampledCandidates; ++i) {
      if (std::optional<Configuration> member = space_.sample(random_))
        kept.push_back(std::move(*member));
    }
    offer(kept);
    for (const std::size_t index : trials_.fastest(kCentres)) offer_moves_from(index);
    for (const Configuration& promising : most_promising(blocks_, kCentres)) {
      offer(single_moves(space_, promising, random_));
    }
  }

  void continue_round() {
    forecast_.update(trials_);
    if (!members_) offer_moves_from(trials_.fastest(1).front());
  }

  std::optional<Configuration> next_in_niche() {
    if (members_ || observed_ < kEvaluationsBeforeNiches) return std::nullopt;
    if (trials_.size() % kProposalsPerCycle == 0)
      in_niche_ = trials_.size() / kProposalsPerCycle % 2 == 0 ? visit_mirror() : visit_niche();
    std::erase_if(in_niche_, [&](const Configuration& values) { return trials_.contains(values); });
    return in_niche_.empty() ? std::nullopt : std::optional(in_niche_.front());
  }

  std::vector<Configuration> visit_niche() {
    const Trial& best = trials_.best();
    const std::optional<Niche> niche = niches_.visit(*best.time_ms());
    if (!niche) return {};
    const Trial& leader = trials_[niche->leader];
    Configuration wish = best.values;
    wish[niche->dimension] = niche->value;
    const std::optional<Configuration> entry = space_.repair(wish, niche->dimension, random_);
    return proposals_keeping({niche->dimension}, entry.value_or(leader.values), &leader);
  }

  std::vector<Configuration> visit_mirror() {
    const std::optional<Mirror> mirror = choose_mirror(space_, trials_, random_);
    if (!mirror) return visit_niche();
    return proposals_keeping(mirror->dimensions, mirror->entry, mirror->leader);
  }

  // Candidates are moves from a region's leader, and from the overall best taken into the region.
  std::vector<Configuration> proposals_keeping(const std::vector<std::size_t>& kept,
                                               const Configuration& entry, const Trial* leader) {
    std::set<Configuration> moves = {entry};
    for (const Configuration& centre :
         std::set{entry, leader != nullptr ? leader->values : entry}) {
      for (const auto& found : {single_moves(space_, centre, random_),
                                joint_moves(space_, centre, kJointMoves / 2, random_)}) {
        moves.insert(found.begin(), found.end());
      }
    }
    std::erase_if(moves,
                  [&](const Configuration& values) { return !agree_in(kept, values, entry); });
    std::vector<CandidateBlock> blocks;
    blocks.emplace_back(std::vector(moves.begin(), moves.end()), forecast_.features());
    std::vector<Configuration> proposals =
        most_promising(blocks, kProposalsPerVisit,
                       leader != nullptr ? *leader->time_ms() / *trials_.best().time_ms() : 1);
    // A value that has been tried only beside poor values of other parameters looks poor to the
    // model. So the entry is tried whatever the model says of it.
    proposals.insert(proposals.begin(), entry);
    return proposals;
  }

  void offer_moves_from(std::size_t index) {
    if (!centres_.insert(index).second) return;
    offer(single_moves(space_, trials_[index].values, random_));
    offer(joint_moves(space_, trials_[index].values, kJointMoves, random_));
  }

  void offer(const std::vector<Configuration>& candidates) {
    std::vector<Configuration> fresh;
    for (const Configuration& candidate : candidates) {
      if (!trials_.contains(candidate) && offered_.insert(candidate).second)
        fresh.push_back(candidate);
      if (fresh.size() == CandidateBlock::kCapacity)
        blocks_.emplace_back(std::exchange(fresh, {}), forecast_.features());
    }
    if (!fresh.empty()) blocks_.emplace_back(std::move(fresh), forecast_.features());
  }

  // Up to `count` untried candidates, best first.
  std::vector<Configuration> most_promising(std::vector<CandidateBlock>& blocks, std::size_t count,
                                            double slowdown = 1) {
    std::vector<std::pair<float, const Configuration*>> heap;
    for (CandidateBlock& block : blocks) {
      const std::vector<float> worths = forecast_.worth(block, slowdown);
      for (std::size_t i = 0; i < worths.size(); ++i)
        heap.emplace_back(worths[i], &block.configurations()[i]);
    }
    const auto less_worth = [](const auto& a, const auto& b) { return a.first < b.first; };
    std::ranges::make_heap(heap, less_worth);
    std::vector<Configuration> best;
    for (; best.size() < count && !heap.empty(); heap.pop_back()) {
      std::ranges::pop_heap(heap, less_worth);
      if (!trials_.contains(*heap.back().second)) best.push_back(*heap.back().second);
    }
    return best;
  }

  Space space_;
  std::optional<std::vector<Configuration>> members_;
  Random random_;
  std::unique_ptr<Search> random_search_;
  Trials trials_;
  Forecast forecast_;
  std::size_t observed_ = 0;
  Niches niches_;
  std::vector<Configuration> in_niche_;  // the proposals of the latest visit

  std::size_t next_round_ = 0;
  std::vector<CandidateBlock> blocks_;
  std::set<Configuration> offered_;
  std::set<std::size_t> centres_;  // trials whose moves are on offer
};

}  // namespace

std::unique_ptr<Search> make_model_search(Space space, std::uint64_t seed) {
  return std::make_unique<ModelSearch>(std::move(space), seed);
}

}  // namespace hone
