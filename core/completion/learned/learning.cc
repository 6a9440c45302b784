// Learns a table by stacking (Wolpert, 1992). Three kinds of model suit different tables:
// prototypes, the examples themselves, and pairwise weights. Each is tried at several sizes on
// held-back rows, a mixture is fitted to those trials for each column, and the members that earn a
// weight are fitted again to all rows.

#include "core/completion/learned/learning.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <numeric>
#include <utility>

#include "core/base/tuning.h"
#include "core/completion/learned/trials.h"

namespace harmonium::completion {
namespace {

struct Tuning {
  static constexpr const char* kName = "completion.learning";

  // Neighbours are tried if this share of the budget is left.
  OURS(double, left_for_neighbours, 0.5);
  // Of the budget.
  OURS(double, dependency_share, 0.02);
  // Each number of prototypes tries the last sharpness, and one step either way.
  OURS(float, sharpness_step, 0.75F);
  // The fruitless doublings after which no more prototypes are tried.
  OURS(int, size_misses, 2);
  // A doubling pays if it brings the loss below this share of the best.
  OURS(double, size_gain, 0.998);
  // The share of the budget that trials of prototypes must leave.
  OURS(double, left_after_prototypes, 0.65);
  // The share that trials of pairs plan to leave.
  OURS(double, left_after_pairs, 0.3);
  // The steps of one fit of pairs.
  OURS(double, pair_steps, 40.0);
  // It gets one more for each this many rows.
  OURS(double, rows_per_pair_step, 400.0);
  // With time for fewer, pairs are not tried.
  OURS(size_t, fewest_pair_steps, 8);
  // The most penalties that are tried.
  OURS(int, penalty_stages, 5);
  // Each needs this share of the budget to be left.
  OURS(double, left_for_pair_stage, 0.25);
  // On the pairs' weights.
  OURS(double, first_penalty, 50);
  // The factor from each penalty to the next.
  OURS(double, penalty_step, 0.3);
  // A looser penalty pays if it brings the loss below this share of the best.
  OURS(double, penalty_gain, 0.997);
  // A slow member stays if the whole loss is this many times larger without it.
  OURS(double, table_gain, 1.003);
  // Or if one column's is this many times larger.
  OURS(double, column_gain, 1.05);
  // And larger by this many nats a cell besides.
  OURS(double, least_cell_gain, 0.02);
  // Prototypes are kept with this mean weight.
  OURS(double, least_mean_weight, 0.03);
  // Or with this weight in one column.
  OURS(double, least_column_weight, 0.2);
  // Of the work that is left, for the final fits.
  OURS(double, refit_share, 0.8);
  // The fits from different starts, for a member with all the weight.
  OURS(double, most_copies, 24.0);
  // The prototypes in all of those.
  OURS(double, most_prototypes, 700.0);
  // The ticks for learning any table.
  OURS(double, least_budget, 5e8);
  // More for each cell.
  OURS(double, budget_per_cell, 3000.0);
  // Their limit.
  OURS(double, most_budget, 6e10);
};
const Tuning kTuning;

enum class Kind : uint8_t { kPrototypes, kNeighbours, kPairs };

struct Candidate {
  Kind kind = Kind::kPrototypes;
  size_t count = 1;   // Of prototypes.
  float penalty = 0;  // On pairs.
  float sharpness = 1;
  Ticks cost = 0;  // Of one fit.
  Trials::Predictions predictions;
  double loss = 0;
};

Items ItemsOf(const Examples& examples) {
  Items items;
  for (const Feature& feature : examples.features) {
    items.starts.push_back(items.starts.back() + feature.values.size());
    items.ordered.push_back(!feature.bins.empty());
  }
  items.shares.assign(items.count(), 0.5F);
  return items;
}

class Learner {
 public:
  Learner(const Sample& all, Budget& budget)
      : all_(all),
        budget_(budget),
        pace_(budget.pace),
        trials_(all),
        whole_budget_(budget.left()) {}

  Task<> Run(Learned& out) {
    co_await TryPrototypes(1);
    if (trials_.folds().empty()) {
      candidates_.push_back({.kind = Kind::kNeighbours});
    } else if (all_.items.features() > 1) {
      co_await GrowPrototypes();
      if (budget_.left() > kTuning.left_for_neighbours * whole_budget_) co_await TryNeighbours();
      if (all_.items.count() <= Pairs::kMostItems) co_await TryPairs();
    }
    co_await Choose();
    out.dependencies =
        co_await FindDependencies(all_, kTuning.dependency_share * whole_budget_, pace_);
    out.scores = co_await trials_.Score(Predictions(), mix_, out.dependencies, pace_);
    co_await FitChosen(out);
  }

 private:
  double Keep(std::vector<Candidate> variants) {
    for (Candidate& variant : variants) variant.loss = trials_.Loss(variant.predictions);
    return candidates_
        .emplace_back(std::move(*std::ranges::min_element(variants, {}, &Candidate::loss)))
        .loss;
  }

  Task<double> TryPrototypes(size_t count) {
    std::vector<Candidate> variants;
    const float last = candidates_.size() < 2 ? 1 : candidates_.back().sharpness;
    for (const float sharpness :
         {last / kTuning.sharpness_step, last, last * kTuning.sharpness_step}) {
      if (sharpness > 1.01F) continue;
      variants.push_back({Kind::kPrototypes, count, 0, sharpness, 0, trials_.NewPredictions()});
    }
    for (const Trials::Fold& fold : trials_.folds()) {
      const Ticks before = pace_.spent();
      Prototypes fitted = co_await Prototypes::Fit(fold.fitted, count, budget_.random, pace_);
      const Ticks cost = pace_.spent() - before;
      for (Candidate& variant : variants) {
        variant.cost = cost;
        fitted.sharpness = variant.sharpness;
        co_await trials_.ForEachHeld(fold, pace_, [&](std::span<const int16_t> row, size_t place) {
          return fitted.Predict(all_.items, row, &variant.predictions[place]);
        });
      }
    }
    co_return Keep(std::move(variants));
  }

  // Doubles their number until it stops paying.
  Task<> GrowPrototypes() {
    double best = candidates_.back().loss;

    int misses = 0;
    // Widths that are powers of two would collide in the cache.
    for (size_t count = 4; count <= all_.size() && count * all_.items.count() <= (1 << 20) &&
                           misses < kTuning.size_misses;
         count = count < 16 ? 2 * count + count / 8 * 8 : 2 * count - 8) {
      const Ticks before = pace_.spent();
      const double loss = co_await TryPrototypes(count);
      misses = loss < kTuning.size_gain * best ? 0 : misses + 1;
      best = std::min(best, loss);
      if (budget_.left() - 2 * (pace_.spent() - before) <
          kTuning.left_after_prototypes * whole_budget_)
        break;
    }
  }

  Task<> TryNeighbours() {
    static constexpr std::array kSharpnesses = {0.15F, 0.3F, 0.6F, 1.2F, 2.4F};
    std::vector<Candidate> variants;
    variants.reserve(kSharpnesses.size());
    for (const float sharpness : kSharpnesses)
      variants.push_back({Kind::kNeighbours, 0, 0, sharpness, 0, trials_.NewPredictions()});
    for (const Trials::Fold& fold : trials_.folds()) {
      const Neighbours kept = co_await Neighbours::Keep(fold.fitted, pace_);
      co_await trials_.ForEachHeld(fold, pace_, [&](std::span<const int16_t> row, size_t place) {
        std::array<float*, kSharpnesses.size()> chances{};
        for (size_t s = 0; s < chances.size(); ++s) chances[s] = &variants[s].predictions[place];
        return kept.Predict(all_.items, row, kSharpnesses, chances);
      });
    }
    Keep(std::move(variants));
  }

  // Loosens the penalty until it stops paying. Each fit starts from the last.
  Task<> TryPairs() {
    std::deque<PairFitter> fitters;
    for (const Trials::Fold& fold : trials_.folds()) fitters.emplace_back(fold.fitted);
    const double affordable = (budget_.left() - kTuning.left_after_pairs * whole_budget_) /
                              (fitters[0].step_cost() * (4.0 * fitters.size() + 2));
    pair_steps_ = static_cast<size_t>(
        std::clamp(affordable, 0.0, kTuning.pair_steps + all_.size() / kTuning.rows_per_pair_step));
    if (pair_steps_ < kTuning.fewest_pair_steps) co_return;
    double best = kInfinity;
    for (int stage = 0; stage < kTuning.penalty_stages &&
                        budget_.left() > kTuning.left_for_pair_stage * whole_budget_;
         ++stage) {
      Candidate tried{
          Kind::kPairs,
          0,
          static_cast<float>(kTuning.first_penalty * std::pow(kTuning.penalty_step, stage)),
          1,
          0,
          trials_.NewPredictions()};
      for (size_t k = 0; k < fitters.size(); ++k) {
        co_await fitters[k].Fit(tried.penalty, pair_steps_, pace_);
        co_await trials_.ForEachHeld(trials_.folds()[k], pace_,
                                     [&](std::span<const int16_t> row, size_t place) {
                                       return fitters[k].Predict(row, &tried.predictions[place]);
                                     });
      }
      const double loss = Keep({std::move(tried)});
      // Inference with pairs is slow, so only the better of the last two fits is kept.
      if (stage > 0) candidates_.erase(candidates_.end() - (loss < best ? 2 : 1));
      if (loss > kTuning.penalty_gain * best) break;
      best = loss;
    }
  }

  std::vector<const Trials::Predictions*> Predictions(const Candidate* except = nullptr) const {
    std::vector<const Trials::Predictions*> list;
    for (const Candidate& candidate : candidates_) {
      if (&candidate != except) list.push_back(&candidate.predictions);
    }
    return list;
  }

  // Pairs and neighbours make answers slower, so they stay only if they clearly help: the table
  // as a whole, or some one column.
  Task<> Choose() {
    std::vector<double> losses = co_await trials_.Weigh(Predictions(), mix_, pace_);
    for (size_t m = candidates_.size() - 1;
         candidates_[m].kind != Kind::kPrototypes && !trials_.folds().empty(); --m) {
      Trials::Mix without;
      std::vector<double> worse =
          co_await trials_.Weigh(Predictions(&candidates_[m]), without, pace_);
      bool helps = std::reduce(worse.begin(), worse.end()) >
                   kTuning.table_gain * std::reduce(losses.begin(), losses.end());
      for (size_t f = 0; f < losses.size(); ++f)
        helps |=
            worse[f] > kTuning.column_gain * losses[f] + kTuning.least_cell_gain * trials_.cells(f);
      if (helps) continue;
      candidates_.erase(candidates_.begin() + m);
      losses = std::move(worse);
      mix_ = std::move(without);
    }
  }

  // Several fits of the same prototypes from different starts do better together than any one.
  Task<> FitChosen(Learned& out) {
    const auto features = static_cast<float>(all_.items.features());
    for (size_t m = candidates_.size(); m-- > 0;) {
      const Candidate& chosen = candidates_[m];
      std::vector<float>& mixture_weights = mix_[m];
      const float share = std::reduce(mixture_weights.begin(), mixture_weights.end()) / features;
      if (chosen.kind == Kind::kPairs) {
        PairFitter fitter(all_);
        co_await fitter.Fit(chosen.penalty, 2 * pair_steps_, pace_);
        out.pairs.push_back({fitter.Result(), mixture_weights});
      } else if (chosen.kind == Kind::kNeighbours) {
        Neighbours kept = co_await Neighbours::Keep(all_, pace_);
        kept.sharpness = chosen.sharpness;
        out.neighbours.push_back({std::move(kept), mixture_weights});
      } else if (m == 0 || share > kTuning.least_mean_weight ||
                 std::ranges::max(mixture_weights) > kTuning.least_column_weight) {
        const double affordable =
            share * kTuning.refit_share * budget_.left() / (1.25 * chosen.cost + 1);
        const double wanted =
            std::min(kTuning.most_copies * share, kTuning.most_prototypes * share / chosen.count);
        const auto copies = static_cast<size_t>(
            m == 0 ? 1 : std::max(1.0, std::round(std::min(affordable, wanted))));
        for (float& weight : mixture_weights) weight /= copies;
        for (size_t copy = 0; copy < copies; ++copy) {
          Prototypes fitted = co_await Prototypes::Fit(all_, chosen.count, budget_.random, pace_);
          fitted.sharpness = chosen.sharpness;
          out.prototypes.push_back({std::move(fitted), mixture_weights});
        }
      }
    }
  }

  const Sample& all_;
  Budget& budget_;
  Pace& pace_;
  Trials trials_;
  Ticks whole_budget_;
  std::vector<Candidate> candidates_;  // Prototypes first, starting with a single one.
  Trials::Mix mix_;
  size_t pair_steps_ = 0;
};

}  // namespace

Ticks LearningBudget(const Examples& examples) {
  return std::min(kTuning.least_budget + kTuning.budget_per_cell * examples.cells.size(),
                  kTuning.most_budget);
}

Task<Learned> Learn(Examples examples, Budget& budget) {
  Learned learned;
  Items& items = learned.items = ItemsOf(examples);
  learned.rows = examples.numbers.size();
  std::vector<uint32_t> row;
  co_await budget.pace.ForEach(learned.rows, 3.0 * items.features(), [&](size_t r) {
    items.List(examples.row(r), row);
    for (const uint32_t item : row) ++items.shares[item];
  });
  for (size_t f = 0; f < items.features(); ++f) {
    const std::span shares(&items.shares[items.starts[f]], items.size(f));
    const float total = std::reduce(shares.begin(), shares.end());
    for (float& share : shares) share /= total;
  }
  Sample all{examples, items, std::vector<uint32_t>(learned.rows)};
  std::iota(all.rows.begin(), all.rows.end(), 0);
  budget.random.Shuffle(all.rows);
  Learner learner(all, budget);
  co_await learner.Run(learned);
  learned.features = std::move(examples.features);
  learned.left_out = std::move(examples.left_out);
  co_return learned;
}

}  // namespace harmonium::completion
