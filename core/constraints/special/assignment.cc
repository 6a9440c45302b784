// For quadratic assignment: a permutation of all the variables, with pairwise and linear costs.
// Taillard's robust tabu search, which keeps the cost of every swap and takes the best allowed one.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/buffer.h"
#include "core/base/tuning.h"
#include "core/constraints/kernels/kernels.h"
#include "core/constraints/model/kinds/all_different.h"
#include "core/constraints/model/kinds/linear_cost.h"
#include "core/constraints/model/kinds/pairwise.h"
#include "core/constraints/special/tactics.h"
#include "hwy/base.h"

namespace harmonium::constraints {
namespace {

struct Tuning {
  static constexpr const char* kName = "assignment";

  // One step in this many times the number of places is a random swap, to leave a cycle.
  OURS(size_t, random_swap_odds, 20);
  // The steps for which an item may not return to a place.
  OURS(double, least_tenure, 2);
  // Up to this many more for each place, and mostly far fewer.
  OURS(double, tenure_per_place, 2);
  // A step takes time that grows with the square of the places, so larger problems go to annealing.
  OURS(int64_t, most_places, 400);
  // Each adds to the time of a step.
  OURS(int, most_pairwise_costs, 4);
};
const Tuning kTuning;

// A square whose rows are padded for the kernels.
class Square {
 public:
  explicit Square(size_t side, double fill = 0)
      : width_(hwy::RoundUpTo(side, kRowPadding)), cells_(width_ * width_, fill) {}

  size_t width() const { return width_; }
  double* operator[](size_t row) { return &cells_[row * width_]; }
  const double* operator[](size_t row) const { return &cells_[row * width_]; }

 private:
  size_t width_;
  Buffer<double> cells_;
};

// The cost is the sum over all i and j of flow[i][j] · distance[place of i][place of j], halved.
struct Layer {
  Square flow;
  Square distance;
};

class QuadraticAssignment final : public Tactic {
 public:
  explicit QuadraticAssignment(Incumbent& incumbent)
      : incumbent_(incumbent),
        random_(incumbent.strand().random()),
        side_(incumbent.model().variables()[0].size()) {}

  Task<bool> Play(Ticks length) override {
    if (places_.empty()) ReadModel();
    co_await Restart();
    const auto decode = [this](const Values& places) { return ValuesOf(places); };
    co_await Wander(incumbent_, best_so_far_, length, [this] { return Step(); }, decode);
    co_return false;
  }

  double claim() const override { return kClaims.quadratic_assignment; }

 private:
  Values ValuesOf(Values places) const {
    places.resize(incumbent_.model().size());
    for (int32_t& place : places) place += incumbent_.model().variables()[0].first;
    return places;
  }

  // Where there are more values than variables, items without costs fill the other places.
  void ReadModel() {
    const ConstraintModel& model = incumbent_.model();
    const Domain& domain = model.variables()[0];
    for (const Constraint& constraint : model.constraints()) {
      const Scope scope = model.ScopeOf(constraint);
      if (const auto* pairwise = dynamic_cast<const Pairwise*>(constraint.rule)) {
        AddLayers(*pairwise, scope, constraint.weight);
      } else if (const auto* linear = dynamic_cast<const LinearCost*>(constraint.rule)) {
        linear->form().ForEachVariable([&](uint32_t item, std::span<const Addend> addends) {
          for (size_t place = 0; place < side_; ++place) {
            own_[item][place] +=
                constraint.weight * LinearForm::At(addends, domain, domain.first + place);
          }
        });
      }
    }
    places_.resize(side_);
    std::iota(places_.begin(), places_.end(), 0);
    random_.Shuffle(places_);
  }

  // Splits both squares into their symmetric and antisymmetric parts. The products of unlike parts
  // cancel, so a problem with one symmetric square needs only one layer.
  void AddLayers(const Pairwise& pairwise, const Scope& scope, double weight) {
    const auto distance = [&](size_t a, size_t b) { return pairwise.distances()[a * side_ + b]; };
    for (const double sign : {1.0, -1.0}) {
      Layer layer{Square(side_), Square(side_)};
      for (const auto& [from, to, size] : pairwise.flows()) {
        const uint32_t i = scope.variable(from);
        const uint32_t j = scope.variable(to);
        if (i != j) {
          layer.flow[i][j] += weight * size;
          layer.flow[j][i] += sign * weight * size;
        } else if (sign > 0) {
          for (size_t a = 0; a < side_; ++a) own_[i][a] += weight * size * distance(a, a);
        }
      }
      bool has_flow = false;
      bool has_distance = false;
      for (size_t a = 0; a < side_; ++a) {
        for (size_t b = 0; b < side_; ++b) {
          layer.distance[a][b] = a == b ? 0 : (distance(a, b) + sign * distance(b, a)) / 2;
          has_flow = has_flow || layer.flow[a][b] != 0;
          has_distance = has_distance || layer.distance[a][b] != 0;
        }
      }
      if (has_flow && has_distance) layers_.push_back(std::move(layer));
    }
  }

  // Works every table out afresh, which also clears the rounding of fractions.
  Task<> Restart() {
    Strand& strand = incumbent_.strand();
    const auto ticks = static_cast<Ticks>(side_ * layers_.size());
    const std::vector<double> zeros(side_);
    co_await strand.ForEach(side_ * side_, 5 + ticks / side_ * (3 + side_ / 8.0), [&](size_t cell) {
      const size_t item = cell / side_;
      const size_t other = cell % side_;
      if (other == 0) std::copy_n(own_[item], side_, costs_[item]);
      for (const Layer& layer : layers_) {
        // Row b of a distance is minus or plus its column b, just as a flow's is.
        kernels_.add_difference(layer.flow[other][item], layer.distance[places_[other]],
                                zeros.data(), side_, costs_[item]);
      }
    });
    co_await strand.ForEach(side_, 10 * ticks + 1, [&](size_t item) { PriceSwaps(item); });
    const Values values = ValuesOf(places_);
    const Score score = co_await incumbent_.model().Evaluate(values, strand);
    energy_ = score.energy;
    best_so_far_.Start(places_);
    best_so_far_.Release(strand.cutoff());
    best_so_far_.Consider(places_, score);
  }

  void PriceSwaps(size_t i) {
    const size_t a = places_[i];
    for (size_t j = 0; j < side_; ++j) {
      if (j == i || std::min(i, j) >= incumbent_.model().size()) continue;
      const size_t b = places_[j];
      double delta = costs_[i][b] - costs_[i][a] + costs_[j][a] - costs_[j][b];
      // The look-ups took the other item to stay where it is.
      for (const Layer& layer : layers_) {
        delta += layer.flow[i][j] * (layer.distance[a][b] + layer.distance[b][a]);
      }
      swaps_[std::max(i, j)][std::min(i, j)] = delta;
      // A swap is barred while it would take both items back to places that they left lately.
      swap_free_at_[std::max(i, j)][std::min(i, j)] = std::min(free_at_[i][b], free_at_[j][a]);
    }
  }

  Ticks Step() {
    ++steps_;
    const size_t width = swaps_.width();
    auto [r, s] = kernels_.best_swap(swaps_[0], swap_free_at_[0], width, side_, steps_,
                                     best_so_far_.cutoff().energy - energy_);
    if (r == s || random_.Below(kTuning.random_swap_odds * side_) == 0) {
      s = random_.Below(std::min(incumbent_.model().size(), side_ - 1));
      r = s + 1 + random_.Below(side_ - s - 1);
    }
    energy_ += swaps_[r][s];
    const size_t a = places_[r];
    const size_t b = places_[s];
    for (const size_t item : {r, s}) {
      const double u = random_.Uniform();
      free_at_[item][places_[item]] =
          steps_ + kTuning.least_tenure +
          u * u * u * kTuning.tenure_per_place * static_cast<double>(side_);
      best_so_far_.NoteChange(item);
    }
    for (const Layer& layer : layers_) {
      for (size_t k = 0; k < side_; ++k) {
        scratch_[0][k] = layer.flow[r][k] - layer.flow[s][k];
        scratch_[1][k] = layer.distance[b][k] - layer.distance[a][k];
      }
      for (size_t k = 0; k < side_; ++k) scratch_[2][k] = scratch_[1][places_[k]];
      kernels_.update_swaps(scratch_[0], scratch_[1], scratch_[2], width, side_, costs_[0],
                            swaps_[0]);
    }
    std::swap(places_[r], places_[s]);
    PriceSwaps(r);
    PriceSwaps(s);
    const Score score = incumbent_.model().Limited({0, energy_});
    assert(!AuditIsDue(incumbent_.model().evaluation_cost()) ||
           incumbent_.model().Confirms(ValuesOf(places_), score));
    best_so_far_.Consider(places_, score);
    incumbent_.strand().Observe({0, energy_, 1});
    const auto side = static_cast<Ticks>(side_);
    return 100 + 10 * side + side * side * (0.05 + 0.15 * static_cast<Ticks>(layers_.size()));
  }

  Incumbent& incumbent_;
  Random& random_;
  const Kernels kernels_ = BestKernels();
  const size_t side_;
  std::vector<Layer> layers_;
  Square own_{side_};    // By item and place: the linear costs.
  Square costs_{side_};  // Likewise: the item's whole cost there, with the others where they are.
  Square free_at_{side_};
  Square swaps_{side_, kInfinity};  // Below the diagonal: the change in cost.
  Square swap_free_at_{side_};
  Square scratch_{side_};
  Values places_;
  double energy_ = 0;
  double steps_ = 0;
  BestSoFar<Values> best_so_far_;
};

}  // namespace

TacticPtr NewQuadraticAssignment(Incumbent& incumbent) {
  const ConstraintModel& model = incumbent.model();
  if (model.size() < 2 || !model.clamps().empty()) return nullptr;
  if (model.variables()[0].size() > kTuning.most_places || incumbent.infeasible()) return nullptr;
  bool is_permutation = false;
  int pairwise_count = 0;
  for (const Constraint& constraint : model.constraints()) {
    const Scope scope = model.ScopeOf(constraint);
    if (const auto* rule = dynamic_cast<const AllDifferent*>(constraint.rule)) {
      is_permutation = constraint.hard() && rule->offsets().empty() &&
                       scope.HasEveryVariableOnce() && scope.ExpectOneDomain().ok() &&
                       std::ssize(scope.terms) <= scope.domain(0).size();
      if (!is_permutation) return nullptr;
    } else if (dynamic_cast<const Pairwise*>(constraint.rule) != nullptr) {
      ++pairwise_count;
    } else if (dynamic_cast<const LinearCost*>(constraint.rule) == nullptr) {
      return nullptr;
    }
  }
  if (!is_permutation || pairwise_count == 0 || pairwise_count > kTuning.most_pairwise_costs)
    return nullptr;
  return std::make_unique<QuadraticAssignment>(incumbent);
}

}  // namespace harmonium::constraints
