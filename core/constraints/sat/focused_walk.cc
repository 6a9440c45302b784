// A random walk over the atoms of broken clauses, for formulas with no costs. An atom's chance
// falls with the number of clauses that its flip would break, as in Balint and Schöning's probSAT.

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/tuning.h"
#include "core/constraints/sat/tactics.h"

namespace harmonium::constraints {
namespace {

struct Tuning {
  static constexpr const char* kName = "sat.walk";

  // With four literals a clause, each clause that a flip would break divides its chance by this.
  PUBLISHED(double, base, 2.85);
  // What each further literal adds to that, on a line through the published values.
  OURS(double, base_per_literal, 0.85);
  // The base for seven literals, and for more.
  PUBLISHED(double, most_base, 5.4);
  // Below this mean number of literals, the chance falls as a power instead.
  OURS(double, polynomial_width, 3.5);
  // It is then (shift + breaks)^−power.
  PUBLISHED(double, shift, 0.9);
  // For three literals a clause.
  PUBLISHED(double, power, 2.06);
};
const Tuning kTuning;

class FocusedWalk final : public Tactic {
 public:
  FocusedWalk(Incumbent& incumbent, const ClauseIndex& index)
      : incumbent_(incumbent), index_(index) {
    const double width = static_cast<double>(index.cnf().literals.size()) /
                         std::max(1.0, static_cast<double>(index.cnf().size()));
    const double base = std::clamp(kTuning.base + kTuning.base_per_literal * (width - 4),
                                   kTuning.base, kTuning.most_base);
    for (size_t breaks = 0; breaks < chances_.size(); ++breaks) {
      const auto count = static_cast<double>(breaks);
      chances_[breaks] = static_cast<float>(width < kTuning.polynomial_width
                                                ? std::pow(kTuning.shift + count, -kTuning.power)
                                                : std::max(1e-30, std::pow(base, -count)));
    }
  }

  Task<bool> Play(Ticks length) override {
    if (truths_.empty()) co_await SetUp();
    const auto decode = [this](const Truths& truths) {
      return index_.Decode(truths, incumbent_.best().values);
    };
    co_await Wander(incumbent_, best_so_far_, length, [this] { return Stride(); }, decode);
    co_return index_.cnf().unstructured();  // It nears a solution without breaking fewer clauses.
  }

  double claim() const override {
    return index_.cnf().unstructured() ? kClaims.walk_on_random : kClaims.walk;
  }

 private:
  struct Clause {
    ClauseIndex::Support support;
    uint32_t place;  // In broken_.
  };

  Task<> SetUp() {
    Strand& strand = incumbent_.strand();
    const Cnf& cnf = index_.cnf();
    truths_.resize(index_.atom_bound());
    breaks_.resize(truths_.size());
    co_await strand.ForEach(truths_.size(), 2,
                            [&](size_t k) { truths_[k] = strand.random().Coin(); });
    clauses_.resize(cnf.size());
    broken_.resize(cnf.size() + 1);
    mended_.resize(cnf.size() + 1);
    co_await strand.ForEach(cnf.size(), [&](uint32_t clause) {
      const auto support = index_.SupportOf(clause, truths_);
      clauses_[clause] = {support, broken_count_};
      if (support.count == 0) broken_[broken_count_++] = clause;
      if (support.count == 1) ++breaks_[support.atoms];
      sums_.resize(std::max(sums_.size(), cnf[clause].size()));
      return 5 + 3 * static_cast<Ticks>(cnf[clause].size());
    });
    best_so_far_.Start(truths_);
  }

  // The best assignment is looked for only between strides, which keeps the flips free of it.
  Ticks Stride() {
    Random random = incumbent_.strand().random();
    size_t visits = 0;
    std::array<uint32_t, 64> flipped{};
    size_t flips = 0;
    for (; flips < flipped.size() && broken_count_ > 0; ++flips) {
      flipped[flips] = Choose(random.Bits());
      visits += Flip(flipped[flips]);
    }
    // With several solutions wanted, the walk must leave the one it has.
    const Score score{static_cast<double>(broken_count_), index_.cnf().constant};
    for (const uint32_t atom : std::span(flipped).first(flips)) best_so_far_.NoteChange(atom);
    assert(!AuditIsDue(incumbent_.model().evaluation_cost()) ||
           incumbent_.model().Confirms(index_.Decode(truths_, incumbent_.best().values),
                                       incumbent_.model().Limited(score)));
    best_so_far_.Consider(truths_, score);
    if (broken_count_ == 0 && index_.cnf().atoms > kTrue) {
      const uint32_t atom = 2 + random.Below(index_.cnf().atoms - 1);
      best_so_far_.NoteChange(atom);
      Flip(atom);
    }
    incumbent_.strand().random() = random;
    incumbent_.strand().Observe({0, score.violation + score.energy, 1});
    return 50 + 20 * static_cast<Ticks>(flips) +
           0.6 * index_.visit_cost() * static_cast<Ticks>(visits);
  }

  uint32_t Choose(uint64_t bits) {
    const std::span<const Literal> clause =
        index_.cnf()[broken_[(bits >> 32) * broken_count_ >> 32]];
    float sum = 0;
    for (size_t k = 0; k < clause.size(); ++k) {
      sum += chances_[std::min<size_t>(breaks_[std::abs(clause[k])], chances_.size() - 1)];
      sums_[k] = sum;
    }
    const float drawn = sum * 0x1p-24F * static_cast<float>(bits & 0xffffff);
    size_t chosen = 0;
    for (size_t k = 0; k + 1 < clause.size(); ++k) chosen += sums_[k] <= drawn ? 1 : 0;
    return std::abs(clause[chosen]);
  }

  // No branch here depends on a clause's count, which can't be predicted. Atom 0 takes the updates
  // that apply to none.
  size_t Flip(uint32_t atom) {
    const uint8_t truth = truths_[atom] ^= 1;
    Clause* const clauses = clauses_.data();
    uint32_t* const breaks = breaks_.data();
    uint32_t* const broken = broken_.data();
    uint32_t* mended = mended_.data();
    uint32_t count = broken_count_;
    const std::span<const uint32_t> gaining = index_.HeldBy(atom, truth);
    const std::span<const uint32_t> losing = index_.HeldBy(atom, truth ^ 1);
    for (const uint32_t index : gaining) {
      const auto [held, atoms] = clauses[index].support;
      clauses[index].support = {held + 1, atoms ^ atom};
      --breaks[atoms & -static_cast<uint32_t>(held == 1)];
      *mended = index;
      mended += held == 0 ? 1 : 0;
    }
    for (const uint32_t index : losing) {
      const auto [held, atoms] = clauses[index].support;
      clauses[index] = {{held - 1, atoms ^ atom}, count};
      ++breaks[(atoms ^ atom) & -static_cast<uint32_t>(held == 2)];
      broken[count] = index;
      count += held == 1 ? 1 : 0;
    }
    for (const uint32_t index : std::span(mended_.data(), mended)) {
      const uint32_t last = broken[--count];
      broken[clauses[index].place] = last;
      clauses[last].place = clauses[index].place;
    }
    breaks[atom] = static_cast<uint32_t>(mended - mended_.data());
    broken_count_ = count;
    return gaining.size() + losing.size();
  }

  Incumbent& incumbent_;
  const ClauseIndex& index_;
  std::array<float, 64> chances_{};
  Truths truths_;
  std::vector<uint32_t> breaks_;
  Buffer<Clause> clauses_;
  Buffer<uint32_t> broken_;
  uint32_t broken_count_ = 0;
  Buffer<uint32_t> mended_;
  std::vector<float> sums_;
  BestSoFar<Truths> best_so_far_;
};

}  // namespace

TacticPtr NewFocusedWalk(Incumbent& incumbent, const ClauseIndex& index) {
  return std::make_unique<FocusedWalk>(incumbent, index);
}

}  // namespace harmonium::constraints
