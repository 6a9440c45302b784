#include "core/quadratic/search/reduction.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/base/tuning.h"

namespace harmonium::quadratic {
namespace {

struct Tuning {
  static constexpr const char* kName = "quadratic.reduction";

  // A long chain of spins could otherwise take a pass for each.
  OURS(int, most_passes, 64);
  // A pass is made if it removes one spin in this many.
  OURS(size_t, least_removed_parts, 25);
};
const Tuning kTuning;

constexpr int8_t kEliminated = 2;

bool IsFixed(int8_t role) { return role == 1 || role == -1; }

// Spins eliminated together must not be neighbours.
int8_t ChooseRole(const Ising& ising, size_t i, const Spins& roles) {
  const Graph& graph = *ising.graph;
  if (std::abs(ising.field[i]) >= graph.summary[i].strength) return ising.field[i] < 0 ? 1 : -1;
  if (graph.degree(i) > (ising.field[i] == 0 ? 3 : 2)) return 0;
  bool isolated = true;
  graph.ForEachNeighbor(i, [&](uint32_t j, double) { isolated &= roles[j] != kEliminated; });
  return isolated ? kEliminated : 0;
}

}  // namespace

// Collects the terms of the smaller problem, putting fixed spins' values in their place.
class Reduction::Builder {
 public:
  Builder(const Spins& roles, size_t most_terms) : roles_(roles), index_(roles.size()) {
    for (size_t i = 0; i < roles.size(); ++i)
      index_[i] = std::exchange(size, size + (roles[i] == 0));
    field.resize(size);
    terms.reserve(most_terms);
  }

  void AddField(uint32_t i, double value) {
    if (IsFixed(roles_[i])) {
      constant += value * roles_[i];
    } else {
      field[index_[i]] += value;
    }
  }

  void AddCoupling(uint32_t i, uint32_t j, double weight) {
    if (IsFixed(roles_[i])) {
      AddField(j, weight * roles_[i]);
    } else if (IsFixed(roles_[j])) {
      AddField(i, weight * roles_[j]);
    } else {
      terms.push_back({index_[i], index_[j], weight});
    }
  }

  // Adds −|h + Σ w s| over the neighbours, whose coefficients are its Walsh transform.
  void AddBestResponse(const Follower& spin, uint32_t degree) {
    std::array<double, 8> walsh{};
    for (uint32_t signs = 0; signs < 8; ++signs) {
      double local = spin.field;
      for (uint32_t k = 0; k < 3; ++k) local += ((signs >> k) & 1 ? -1 : 1) * spin.weight[k];
      for (uint32_t subset = 0; subset < 8; ++subset) {
        walsh[subset] += (std::popcount(signs & subset) % 2 ? 1 : -1) * std::abs(local) / 8;
      }
    }
    constant += walsh[0];
    const auto is_real = [&](double value) { return std::abs(value) > 2e-16 * std::abs(walsh[0]); };
    for (uint32_t a = 0; a < degree; ++a) {
      if (spin.field != 0 && is_real(walsh[1U << a])) AddField(spin.neighbor[a], walsh[1U << a]);
      for (uint32_t b = 0; b < a; ++b) {
        const double weight = walsh[(1U << a) | (1U << b)];
        if (is_real(weight)) AddCoupling(spin.neighbor[a], spin.neighbor[b], weight);
      }
    }
  }

  uint32_t size = 0;
  Terms terms;
  std::vector<double> field;
  double constant = 0;

 private:
  const Spins& roles_;
  Buffer<uint32_t> index_;
};

Task<> Reduction::Begin(const RunOptions& options, Strand& strand) {
  const Spins& clamps = model_.clamps();
  const bool clamped = std::ranges::any_of(clamps, IsFixed);
  first_answer_ = options.warm_start;
  if (first_answer_.empty() && !clamped && options.method == Method::kAutomatic) {
    // With every spin down, the rows' sums give the energy.
    State down{Spins(model_.size(), -1), 0};
    for (size_t i = 0; i < model_.size(); ++i)
      down.energy += ising_->graph->summary[i].sum / 2 - ising_->field[i];
    co_await Offer(down, strand);
  } else if (first_answer_.empty()) {
    Spins spins = RandomSpins(model_.size(), strand.random());
    for (size_t i = 0; i < spins.size(); ++i) spins[i] = IsFixed(clamps[i]) ? clamps[i] : spins[i];
    Solution first = Evaluated(spins);
    first_answer_ = first.values;
    strand.Report(std::move(first));
    co_await strand.Spend(model_.evaluation_cost());
  }
  if (clamped) co_await Apply(clamps, strand);
}

Task<> Reduction::Simplify(Pace& pace) {
  for (int pass = 0; pass < kTuning.most_passes; ++pass) {
    Spins roles(ising_->size());
    size_t removed = 0;
    bool any_fixed = false;
    co_await pace.ForEach(roles.size(), 5, [&](size_t i) {
      roles[i] = ChooseRole(*ising_, i, roles);
      removed += roles[i] != 0;
      any_fixed |= IsFixed(roles[i]);
    });
    // A pass rebuilds the whole graph, so it must pay for itself. An outweighing field is always
    // worth one, since it would coarsen the integer weights of all the other spins.
    if (removed * kTuning.least_removed_parts <= roles.size() && (pass > 0 || !any_fixed)) break;
    co_await Apply(roles, pace);
  }
}

Task<> Reduction::Apply(const Spins& roles, Pace& pace) {
  const Graph& graph = *ising_->graph;
  if (followers_.empty()) {
    origin_.resize(roles.size());
    co_await pace.ForEach(roles.size(), 1, [&](size_t i) { origin_[i] = i; });
  }
  Builder builder(roles, graph.entries() / 2);
  // A follower is expanded after those listed later, and may have a fixed spin as its neighbour.
  co_await pace.ForEach(roles.size(), [&](size_t i) {
    if (roles[i] != kEliminated) return 2;
    Follower follower{.spin = origin_[i], .neighbor = {}, .weight = {}, .field = ising_->field[i]};
    std::copy_n(graph.neighbor.data() + graph.row_start[i], graph.degree(i),
                follower.neighbor.data());
    std::copy_n(graph.weight.data() + graph.row_start[i], graph.degree(i), follower.weight.data());
    builder.AddBestResponse(follower, graph.degree(i));
    for (uint32_t& neighbor : follower.neighbor) neighbor = origin_[neighbor];
    followers_.push_back(follower);
    return 80;
  });
  size_t kept = 0;
  co_await pace.ForEach(roles.size(), [&](size_t i) {
    if (roles[i] == kEliminated) return 2.0;
    builder.AddField(i, ising_->field[i]);
    graph.ForEachNeighbor(i, [&](uint32_t j, double weight) {
      if (j < i && roles[j] != kEliminated) builder.AddCoupling(i, j, weight);
    });
    if (roles[i] == 0) {
      origin_[kept++] = origin_[i];
    } else {
      followers_.push_back({origin_[i], {}, {}, -static_cast<double>(roles[i])});
    }
    return 4 * graph.RowCost(i);
  });
  origin_.resize(kept);

  Graph smaller = co_await BuildGraph(builder.size, builder.terms, pace);
  reduced_ = {.graph = std::make_shared<const Graph>(std::move(smaller)),
              .field = std::move(builder.field),
              .scale = ising_->scale,
              .constant = ising_->CallersEnergy(builder.constant)};
  ising_ = &reduced_;
}

Spins Reduction::Project(const Values& values) const {
  Spins spins(ising_->size());
  for (size_t i = 0; i < spins.size(); ++i) spins[i] = values[Origin(i)] > 0 ? 1 : -1;
  return spins;
}

Values Reduction::Expand(const Spins& spins) const {
  Values values(model_.size());
  for (size_t i = 0; i < spins.size(); ++i) values[Origin(i)] = int32_t{spins[i]};
  for (const Follower& follower : std::views::reverse(followers_)) {
    double local = follower.field;
    for (size_t k = 0; k < 3; ++k) local += follower.weight[k] * values[follower.neighbor[k]];
    values[follower.spin] = local < 0 ? 1 : -1;
  }
  const int32_t off = model_.off_value();
  for (int32_t& value : values) value = value > 0 ? 1 : off;
  return values;
}

Solution Reduction::Evaluated(const Spins& spins) const {
  Solution solution{Expand(spins), {}, true};
  solution.score = model_.Evaluate(solution.values);
  return solution;
}

Task<> Reduction::Offer(const State& state, Strand& strand) const {
  const Score score = ScoreOf(state.energy);
  if (!strand.Wants(score)) co_return;
  assert(ising_->Confirms(state.spins, state.energy));
  strand.Report({Expand(state.spins), score});
  co_await strand.Spend(200 + 3 * static_cast<Ticks>(model_.size()));
}

}  // namespace harmonium::quadratic
