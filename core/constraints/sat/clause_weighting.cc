// Clause weighting for weighted MaxSAT, with every atom's gain kept up to date. It follows SATLike
// (Lei and Cai) and SPB-MaxSAT (Zheng and others): at a local minimum the broken hard clauses gain
// weight, and so does the cost as a whole while it is no better than the best so far.

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <numeric>

#include "core/base/tuning.h"
#include "core/constraints/sat/tactics.h"

namespace harmonium::constraints {
namespace {

struct Tuning {
  static constexpr const char* kName = "maxsat.weighting";

  // The ticks between two looks at the best assignment.
  OURS(double, stride, 5000);
  // The atoms among which the best flip is chosen.
  OURS(size_t, samples, 50);
  // A smaller gain, beside the increment, is only rounding.
  OURS(double, least_gain, 1e-6);
  // At a local minimum, the chance of flipping any atom of a broken clause, and not its best.
  OURS(double, walk_chance, 0.2);
  // The weight that the cost gains at a local minimum, beside a hard clause's.
  OURS(double, cost_increment, 1.2);
  // At each local minimum that is no better than the best answer.
  OURS(double, increment_growth, 1.0002);
  // The growth of the cost's weight after which gaining atoms are looked for again.
  OURS(double, relisting_growth, 1.01);
  // At this size, all weights are scaled back.
  OURS(double, most_increment, 1e4);
  // The share of its own weight that a broken soft clause gains for a while.
  OURS(double, stress, 0.3);
  // How many such gains are kept, for each broken soft clause.
  OURS(size_t, stresses_per_clause, 4);
  // How many are kept besides.
  OURS(size_t, least_stresses, 10);
};
const Tuning kTuning;

class ClauseWeighting final : public Tactic {
 public:
  ClauseWeighting(Incumbent& incumbent, const ClauseIndex& index)
      : incumbent_(incumbent),
        random_(incumbent.strand().random()),
        index_(index),
        cnf_(index.cnf()) {}

  Task<bool> Play(Ticks length) override {
    if (truths_.empty() || incumbent_.best().score < left_best_) co_await StartFromBest();
    const auto stride = [this] {
      while (ticks_ < kTuning.stride) Step();
      incumbent_.strand().Observe({0, score().energy + score().violation, 1});
      return std::exchange(ticks_, 0);
    };
    const auto decode = [this](const Truths& truths) {
      return index_.Decode(truths, incumbent_.best().values);
    };
    co_await Wander(incumbent_, best_so_far_, length, stride, decode);
    left_best_ = incumbent_.best().score;
    co_return false;
  }

  double claim() const override {
    if (cnf_.atoms == kTrue) return 0;
    return cnf_.unstructured() && cnf_.hard_part == cnf_.size() ? kClaims.clause_weighting_on_random
                                                                : kClaims.clause_weighting;
  }

 private:
  enum Side : uint8_t { kHardSide, kSoftSide };

  struct Clause {
    ClauseIndex::Support support;
    double weight;
  };

  struct Atom {
    std::array<double, 2> gain{};  // Of a flip, by side.
    uint64_t flipped_at = 0;
    bool listed = false;
  };

  // In a native encoding the hard clauses come first, and only they are hard.
  Side SideOf(uint32_t clause) const { return clause < cnf_.hard_part ? kHardSide : kSoftSide; }
  double Gain(const Atom& atom) const {
    return atom.gain[kHardSide] + pressure_ * atom.gain[kSoftSide];
  }
  Score score() const {
    return incumbent_.model().Limited({static_cast<double>(broken_[kHardSide].size()), energy_});
  }

  Task<> StartFromBest() {
    Strand& strand = incumbent_.strand();
    truths_ = index_.Encode(incumbent_.best().values);
    atoms_.assign(truths_.size(), {});
    clauses_.resize(cnf_.size());
    promising_.clear();
    stressed_.clear();
    for (IndexSet& broken : broken_) {
      broken.Clear();
      broken.Resize(cnf_.size());
    }
    energy_ = cnf_.constant;
    const std::span<const double> soft = std::span(cnf_.weights).subspan(cnf_.hard_part);
    soft_unit_ =
        std::reduce(soft.begin(), soft.end()) / std::max(1.0, static_cast<double>(soft.size()));
    pressure_ = cnf_.hard_part == 0 ? 1 : 0;
    listed_pressure_ = pressure_;
    increment_ = 1;
    co_await strand.ForEach(cnf_.size(), [&](uint32_t index) {
      const Side side = SideOf(index);
      Clause& clause = clauses_[index];
      clause = {index_.SupportOf(index, truths_),
                side == kHardSide ? 1 : cnf_.weights[index] / soft_unit_};
      if (clause.support.count == 0) Break(index, side);
      if (clause.support.count == 1) atoms_[clause.support.atoms].gain[side] -= clause.weight;
      return 8 + 3 * static_cast<Ticks>(cnf_[index].size());
    });
    ticks_ = 0;
    best_so_far_.Start(truths_);
    best_so_far_.Release(strand.cutoff());
  }

  void Step() {
    const uint32_t atom = BestPromising();
    Flip(atom != 0 ? atom : Escape());
    assert(!AuditIsDue(incumbent_.model().evaluation_cost()) ||
           incumbent_.model().Confirms(index_.Decode(truths_, incumbent_.best().values), score()));
    best_so_far_.Consider(truths_, score());
  }

  bool Beats(uint32_t a, uint32_t b) const {
    const double margin = Gain(atoms_[a]) - Gain(atoms_[b]);
    return b == 0 || margin > 0 || (margin == 0 && atoms_[a].flipped_at < atoms_[b].flipped_at);
  }

  // The best of a sample of the atoms whose flip would gain, or 0. Those that no longer would are
  // struck off as they are met.
  uint32_t BestPromising() {
    const double least_gain = kTuning.least_gain * increment_;
    uint32_t best = 0;
    for (size_t seen = 0; seen < std::min(kTuning.samples, promising_.size());) {
      ticks_ += 4;
      const size_t place =
          promising_.size() > kTuning.samples ? random_.Below(promising_.size()) : seen;
      const uint32_t atom = promising_[place];
      if (Gain(atoms_[atom]) > least_gain) {
        if (Beats(atom, best)) best = atom;
        ++seen;
      } else {
        atoms_[atom].listed = false;
        promising_[place] = promising_.back();
        promising_.pop_back();
      }
    }
    return best;
  }

  uint32_t Escape() {
    Raise();
    const IndexSet& broken = broken_[broken_[kHardSide].empty() ? kSoftSide : kHardSide];
    if (broken.empty()) return 2 + random_.Below(cnf_.atoms - 1);
    const std::span<const Literal> clause = cnf_[broken[random_.Below(broken.size())]];
    if (random_.Uniform() < kTuning.walk_chance)
      return std::abs(clause[random_.Below(clause.size())]);
    uint32_t best = 0;
    for (const Literal literal : clause) {
      if (Beats(std::abs(literal), best)) best = std::abs(literal);
    }
    ticks_ += 3 * static_cast<Ticks>(clause.size());
    return best;
  }

  void AddWeight(uint32_t index, Side side, double by) {
    auto& [support, weight] = clauses_[index];
    weight += by;
    if (support.count == 1) Credit(support.atoms, side, -by);
    if (support.count != 0) return;
    for (const Literal literal : cnf_[index]) Credit(std::abs(literal), side, by);
    ticks_ += 3 * static_cast<Ticks>(cnf_[index].size());
  }

  void Raise() {
    for (const uint32_t clause : broken_[kHardSide]) AddWeight(clause, kHardSide, increment_);
    const Score best = incumbent_.best().score;
    if (best.feasible() && energy_ >= std::min(best.energy, best_so_far_.cutoff().energy)) {
      pressure_ += kTuning.cost_increment * increment_;
      increment_ *= kTuning.increment_growth;
      StressSoftClause();
    }
    // Only atoms in broken soft clauses can have come to gain. Looking for them is left until the
    // pressure has grown enough to matter.
    if (pressure_ > kTuning.relisting_growth * listed_pressure_) {
      listed_pressure_ = pressure_;
      for (const uint32_t clause : broken_[kSoftSide]) AddWeight(clause, kSoftSide, 0);
    }
    if (increment_ > kTuning.most_increment) Rescale();
  }

  // Adds to one broken soft clause's weight, and takes the oldest such addition back. Unit clauses
  // are prices, which it would only distort.
  void StressSoftClause() {
    const IndexSet& broken = broken_[kSoftSide];
    if (broken.empty()) return;
    const uint32_t chosen = broken[random_.Below(broken.size())];
    if (cnf_[chosen].size() == 1) return;
    const auto stress = [&](uint32_t clause) {
      return kTuning.stress * cnf_.weights[clause] / soft_unit_;
    };
    stressed_.push_back(chosen);
    AddWeight(chosen, kSoftSide, stress(chosen));
    for (; stressed_.size() > kTuning.stresses_per_clause * broken.size() + kTuning.least_stresses;
         stressed_.pop_front()) {
      AddWeight(stressed_.front(), kSoftSide, -stress(stressed_.front()));
    }
  }

  // Also works the gains out afresh, which clears their rounding.
  void Rescale() {
    for (Atom& atom : atoms_) atom.gain[kHardSide] = 0;
    pressure_ /= increment_;
    listed_pressure_ = pressure_;
    for (uint32_t index = 0; index < cnf_.hard_part; ++index) {
      Clause& clause = clauses_[index];
      clause.weight = std::max(1.0, std::round(clause.weight / increment_));
      if (clause.support.count == 1) atoms_[clause.support.atoms].gain[kHardSide] -= clause.weight;
    }
    for (const uint32_t index : broken_[kHardSide]) Break(index, kHardSide);
    increment_ = 1;
    ticks_ += 4 * static_cast<Ticks>(cnf_.hard_part + atoms_.size());
  }

  void Credit(uint32_t index, Side side, double gain) {
    Atom& atom = atoms_[index];
    atom.gain[side] += gain;
    if (atom.listed || Gain(atom) <= 0) return;
    atom.listed = true;
    promising_.push_back(index);
  }

  void Break(uint32_t clause, Side side) {
    broken_[side].Insert(clause);
    if (side == kSoftSide) energy_ += cnf_.weights[clause];
    for (const Literal literal : cnf_[clause])
      Credit(std::abs(literal), side, clauses_[clause].weight);
    ticks_ += 10 + 3 * static_cast<Ticks>(cnf_[clause].size());
  }

  void Mend(uint32_t clause, Side side) {
    broken_[side].Erase(clause);
    if (side == kSoftSide) energy_ -= cnf_.weights[clause];
    for (const Literal literal : cnf_[clause])
      atoms_[std::abs(literal)].gain[side] -= clauses_[clause].weight;
    ticks_ += 10 + 2 * static_cast<Ticks>(cnf_[clause].size());
  }

  void Flip(uint32_t atom) {
    const uint8_t truth = truths_[atom] ^= 1;
    const std::array<double, 2> gain = atoms_[atom].gain;
    const std::span<const uint32_t> gaining = index_.HeldBy(atom, truth);
    const std::span<const uint32_t> losing = index_.HeldBy(atom, truth ^ 1);
    for (const uint32_t index : gaining) {
      auto& [support, weight] = clauses_[index];
      if (support.count == 0) Mend(index, SideOf(index));
      if (support.count == 1) Credit(support.atoms, SideOf(index), weight);
      support = {support.count + 1, support.atoms ^ atom};
    }
    for (const uint32_t index : losing) {
      auto& [support, weight] = clauses_[index];
      support = {support.count - 1, support.atoms ^ atom};
      if (support.count == 0) Break(index, SideOf(index));
      if (support.count == 1) atoms_[support.atoms].gain[SideOf(index)] -= weight;
    }
    atoms_[atom].gain = {-gain[kHardSide], -gain[kSoftSide]};
    atoms_[atom].flipped_at = ++flips_;
    Credit(atom, kHardSide, 0);
    best_so_far_.NoteChange(atom);
    ticks_ += 30 + index_.visit_cost() * static_cast<Ticks>(gaining.size() + losing.size());
  }

  Incumbent& incumbent_;
  Random& random_;
  const ClauseIndex& index_;
  const Cnf& cnf_;
  Truths truths_;
  std::vector<Atom> atoms_;
  Buffer<Clause> clauses_;
  std::array<IndexSet, 2> broken_;
  std::vector<uint32_t> promising_;
  std::deque<uint32_t> stressed_;
  double energy_ = 0;
  double soft_unit_ = 1;
  double pressure_ = 0;  // The weight of the cost as a whole.
  double listed_pressure_ = 0;
  double increment_ = 1;  // It grows, so that old weights fade.
  uint64_t flips_ = 0;
  Ticks ticks_ = 0;
  Score left_best_ = kWorstScore;
  BestSoFar<Truths> best_so_far_;
};

}  // namespace

TacticPtr NewClauseWeighting(Incumbent& incumbent, const ClauseIndex& index) {
  return std::make_unique<ClauseWeighting>(incumbent, index);
}

}  // namespace harmonium::constraints
