// Clause learning as a tactic, by CaDiCaL (Biere and others). It finds first answers where the
// constraints are tight, and it is the only tactic that can prove anything: that there is no
// solution, or, through unsatisfiable cores, that none costs less.

#include <algorithm>
#include <optional>

#include "core/base/tuning.h"
#include "core/constraints/sat/cores.h"
#include "core/constraints/sat/encoder.h"
#include "core/constraints/sat/tactics.h"

namespace harmonium::constraints {
namespace {

struct Tuning {
  static constexpr const char* kName = "sat.prover";

  // A turn that raises the bound by this share of the remaining gap counts as progress.
  OURS(double, progress_share, 0.3);
  // A walk solves a random formula in about this many ticks times the cube of its atoms.
  OURS(double, walk_per_cubed_atom, 2);
  // No longer is waited for one.
  OURS(double, longest_walk, 4e9);
  // With fewer atoms, clause learning can refute a random formula.
  OURS(double, small_formula, 500);
};
const Tuning kTuning;

using enum Oracle::Answer;

class Prover final : public Tactic {
 public:
  Prover(Incumbent& incumbent, const Cnf* cnf, uint32_t solution_count)
      : incumbent_(incumbent),
        cnf_(cnf),
        solution_count_(solution_count),
        template_(incumbent.best().values) {}

  Task<bool> Play(Ticks length) override {
    Strand& strand = incumbent_.strand();
    const Ticks end = strand.spent() + length;
    const double lower_bound_before = lower_bound_;
    while (strand.spent() < end && !fiber_.done() && !incumbent_.concluded()) {
      const Score best = incumbent_.best().score;
      if (best.feasible() && solution_count_ == 1) upper_bound_ = best.energy;
      co_await fiber_.Slice(std::min(kTicksPerUnit, end - strand.spent()), strand);
      std::vector<Values> found = std::exchange(found_, {});
      for (Values& values : found) co_await incumbent_.Offer(std::move(values));
      if (solution_count_ == 1 || lower_bound_ == kInfinity)
        incumbent_.RaiseLowerBound(std::min(lower_bound_, upper_bound_));
    }
    if (fiber_.done() && proved_) incumbent_.Conclude();
    const double gap = incumbent_.best().score.energy - lower_bound_;
    // Before the first answer CaDiCaL shows no measure of progress, so it is assumed to make some.
    co_return !incumbent_.best().score.feasible() ||
        (std::isfinite(lower_bound_before) &&
         lower_bound_ - lower_bound_before > kTuning.progress_share * gap);
  }

  double claim() const override {
    if (fiber_.done()) return 0;
    const bool has_answer = incumbent_.best().score.feasible();
    if (has_answer && limited_) return 0;
    if (has_answer) return kClaims.prover_of_bounds;
    if (!unstructured_)
      return limited_ || cnf_ == nullptr || cnf_->hard_part < cnf_->size()
                 ? kClaims.prover_until_feasible
                 : kClaims.prover_on_clauses;
    // On a random formula a walk finds any solution sooner, but can't show that there is none. So
    // this claim grows as the walk overstays the time that it should have needed.
    const double atoms = cnf_->atoms;
    const Ticks walking_time =
        std::min(kTuning.walk_per_cubed_atom * atoms * atoms * atoms, kTuning.longest_walk);
    const bool is_small = atoms < kTuning.small_formula;
    return std::min(kClaims.prover_on_random_at_first + incumbent_.strand().spent() / walking_time,
                    is_small ? kClaims.prover_on_small_random : kClaims.prover_on_large_random);
  }

 private:
  // From here on, all is inside the fiber.
  void Run() {
    if (cnf_ == nullptr && !EncodeModel()) return;
    unstructured_ = cnf_->unstructured();
    limited_ = !cnf_->has_all_costs;
    if (cnf_->contradiction) {
      lower_bound_ = kInfinity;
      return;
    }
    Loan loan = Oracle::LoanFor(incumbent_.model(), incumbent_.strand().borrow());
    if (!loan.Covers(Oracle::Bytes(cnf_->atoms, cnf_->hard_part, cnf_->starts[cnf_->hard_part])))
      return;
    Oracle oracle(fiber_, cnf_->atoms, std::move(loan));
    for (size_t clause = 0; clause < cnf_->hard_part && oracle.alive(); ++clause) {
      oracle.Add((*cnf_)[clause]);
    }
    const Oracle::Answer answer = SolveHardPart(oracle);
    if (answer == kUnsatisfiable) lower_bound_ = kInfinity;
    if (answer != kSatisfiable) return;
    Publish(oracle);
    if (cnf_->has_all_costs) Optimize(oracle);
  }

  bool EncodeModel() {
    Pace pace;
    Checkpoint checkpoint(
        [&] { return fiber_.Spend(kTicksPerUnit) ? absl::OkStatus() : absl::CancelledError(); });
    absl::StatusOr<Cnf> cnf =
        checkpoint.Run(pace, Encoder::Encode(incumbent_.model(), incumbent_.domains(), pace,
                                             incumbent_.strand().borrow()));
    if (!cnf.ok()) return false;
    own_cnf_ = *std::move(cnf);
    cnf_ = &own_cnf_;
    return cnf_->has_all_hard || cnf_->contradiction;
  }

  // The first answer leans towards the soft clauses.
  Oracle::Answer SolveHardPart(Oracle& oracle) const {
    const auto for_each_soft = [&](auto visit) {
      for (size_t clause = cnf_->hard_part; clause < cnf_->size(); ++clause) {
        if ((*cnf_)[clause].size() == 1) visit((*cnf_)[clause].front());
      }
    };
    for_each_soft([&](Literal literal) { oracle.solver().phase(literal); });
    const Oracle::Answer answer = oracle.Solve({});
    for_each_soft([&](Literal literal) { oracle.solver().unphase(literal); });
    return answer;
  }

  void Optimize(Oracle& oracle) {
    const auto publish = [&] { Publish(oracle); };
    Cores cores(oracle, *cnf_, publish, lower_bound_);
    for (uint32_t count = 0; count < solution_count_; ++count) {
      const Oracle::Answer answer = cores.Optimize(upper_bound_);
      if (answer == kUnknown) return;
      if (answer == kUnsatisfiable) break;
      if (count + 1 < solution_count_) ExcludeLatest(oracle);
    }
    // A variable in no clause could give more solutions of the same cost.
    proved_ = solution_count_ == 1 || !HasLooseVariable();
    if (!proved_) lower_bound_ = -kInfinity;
  }

  void Publish(Oracle& oracle) {
    cnf_->Decode(
        incumbent_.domains(), [&](Literal atom) { return oracle.solver().val(atom) > 0; },
        template_);
    found_.push_back(template_);
    // The rest of the slice is given up, so that the solution is scored and the upper bound falls.
    oracle.Spend(10 * static_cast<Ticks>(cnf_->atoms));
    oracle.Pause();
  }

  void ExcludeLatest(Oracle& oracle) const {
    std::vector<Literal> clause;
    for (uint32_t variable = 0; variable < template_.size(); ++variable) {
      if (cnf_->first_atom[variable] == 0) continue;
      clause.push_back(-cnf_->Is(incumbent_.domains(), variable, template_[variable]));
    }
    oracle.Add(clause);
  }

  bool HasLooseVariable() const {
    for (uint32_t variable = 0; variable < template_.size(); ++variable) {
      if (cnf_->first_atom[variable] == 0 && !incumbent_.domains().fixed(variable)) return true;
    }
    return false;
  }

  Incumbent& incumbent_;
  const Cnf* cnf_;
  Cnf own_cnf_;
  uint32_t solution_count_;
  Values template_;
  double upper_bound_ = kInfinity;
  std::vector<Values> found_;
  double lower_bound_ = -kInfinity;
  bool unstructured_ = cnf_ != nullptr && cnf_->unstructured();
  bool limited_ = false;  // To the hard constraints.
  bool proved_ = false;
  Fiber fiber_{[this] { Run(); }};  // Last, so that it stops before the rest is destroyed.
};

}  // namespace

TacticPtr NewProver(Incumbent& incumbent, const Cnf* cnf, uint32_t solution_count) {
  return std::make_unique<Prover>(incumbent, cnf, solution_count);
}

}  // namespace harmonium::constraints
