// For models whose values are interchangeable colours. From a greedy colouring it removes one
// colour at a time, and mends the clashes with Moalic and Gondran's HEAD: two colourings that are
// crossed with each other and improved by tabu search, with an earlier elite brought back now and
// then.

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "core/base/tuning.h"
#include "core/constraints/model/kinds/all_different.h"
#include "core/constraints/model/kinds/comparison.h"
#include "core/constraints/special/tabu_colouring.h"
#include "core/constraints/special/tactics.h"

namespace harmonium::constraints {
namespace {

struct Tuning {
  static constexpr const char* kName = "colouring";

  // The search for a clique may take as long as this many evaluations.
  OURS(double, clique_evaluations, 3);
  // And this many ticks more.
  OURS(double, least_clique_work, 1e5);
  // The steps of tabu search that a child gets at first, for each vertex.
  OURS(int, steps_per_vertex, 16);
  // After this many, the elite of the cycle before replaces a parent.
  PUBLISHED(uint64_t, children_per_cycle, 20);
  // When the parents have become alike, the next attempt's children get this many times the steps.
  OURS(double, step_growth, 1.5);
  // An attempt starts afresh after this many children in any case.
  OURS(size_t, most_children, 2000);
};
const Tuning kTuning;

class Colouring final : public Tactic {
 public:
  Colouring(Incumbent& incumbent, double colour_cost, double offset)
      : incumbent_(incumbent),
        strand_(incumbent.strand()),
        random_(strand_.random()),
        size_(incumbent.model().size()),
        colour_cost_(colour_cost),
        offset_(offset) {}

  Task<bool> Play(Ticks length) override {
    const Ticks end = strand_.spent() + length;
    if (proper_.empty()) co_await SetUp();
    while (strand_.spent() < end && claim() > 0 && !incumbent_.concluded()) {
      if (steps_left_ <= 0) co_await BeginChild();
      co_await strand_.Repeat([&] {
        if (tabu_.clashes() == 0 || strand_.spent() >= end || steps_left_ == 0) return Pace::kDone;
        --steps_left_;
        return tabu_.Step();
      });
      strand_.Observe({0, EnergyOf(colours_) + static_cast<double>(tabu_.best_clashes()), 1});
      if (tabu_.clashes() == 0) {
        co_await Accept(tabu_.best());
      } else if (steps_left_ == 0) {
        co_await EndChild();
      }
    }
    co_return false;
  }

  double claim() const override {
    return proper_.empty() || (colours_ >= std::max(2, clique_size()) && has_tables_)
               ? kClaims.colouring
               : 0;
  }

 private:
  struct Individual {
    Values colours;
    int64_t clashes = INT64_MAX;
  };

  const Domain& domain() const { return incumbent_.model().variables()[0]; }

  int32_t clique_size() const { return static_cast<int32_t>(clique_.size()); }

  double EnergyOf(int32_t colours) const { return offset_ + colour_cost_ * colours; }

  // The tabu search keeps two numbers for each vertex and colour.
  bool BorrowTables() {
    constexpr size_t kMostCells = size_t{1} << 26;
    const size_t cells = size_ * colours_;
    return cells <= kMostCells && strand_.borrow()("the colouring search",
                                                   2.0 * sizeof(int32_t) * cells * strand_.count());
  }

  Task<> SetUp() {
    const ConstraintModel& model = incumbent_.model();
    const auto emit = [&](size_t k, auto add) {
      const Constraint& constraint = model.constraints()[k];
      if (!constraint.hard()) return;
      const Scope scope = model.ScopeOf(constraint);
      add(scope.variable(0), scope.variable(1));
      add(scope.variable(1), scope.variable(0));
    };
    co_await neighbours_.Build(size_, model.constraints().size(), emit, strand_);
    std::vector<uint32_t> order(size_);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&](uint32_t v) { return neighbours_[v].size(); });
    co_await FindClique(order);
    if (clique_size() > domain().size()) {
      incumbent_.Refute(co_await CliqueConflict());
    } else {
      incumbent_.RaiseLowerBound(EnergyOf(clique_size()));
    }

    Values greedy(size_, -1);
    std::vector<uint32_t> taken_near(size_ + 1, UINT32_MAX);
    co_await strand_.ForEach(size_, [&](size_t k) {
      const uint32_t vertex = order[k];
      for (const uint32_t other : neighbours_[vertex]) taken_near[greedy[other] + 1] = vertex;
      for (greedy[vertex] = 0; taken_near[greedy[vertex] + 1] == vertex;) ++greedy[vertex];
      return 5 + 3 * static_cast<Ticks>(neighbours_[vertex].size());
    });
    co_await Accept(std::move(greedy));
  }

  // The edges among one vertex more than there are colours. Without any one of them its ends could
  // share a colour, so this is minimal. Clause learning would take exponential time to find it.
  Task<Conflict> CliqueConflict() const {
    const ConstraintModel& model = incumbent_.model();
    const size_t count = domain().size() + 1;
    if (count * (count - 1) / 2 > Breaches::kMostListed) co_return Conflict();
    std::set<std::pair<uint32_t, uint32_t>> edges;
    for (size_t i = 0; i < count; ++i) {
      for (size_t j = 0; j < i; ++j) edges.insert(std::minmax(clique_[i], clique_[j]));
    }
    Conflict conflict{.minimal = true};
    co_await strand_.ForEach(model.constraints().size(), 50, [&](size_t k) {
      const Constraint& constraint = model.constraints()[k];
      if (!constraint.hard()) return;
      const Scope scope = model.ScopeOf(constraint);
      if (edges.erase(std::minmax({scope.variable(0), scope.variable(1)})) == 0) return;
      conflict.members.push_back({constraint.origin.index, model.NameOf(constraint)});
    });
    co_return conflict;
  }

  // Grows one greedily from each of the busiest vertices. Its size bounds the number of colours.
  Task<> FindClique(const std::vector<uint32_t>& order) {
    std::vector<uint32_t> beside(size_, UINT32_MAX);
    const Ticks end = strand_.spent() +
                      kTuning.clique_evaluations * incumbent_.model().evaluation_cost() +
                      kTuning.least_clique_work;
    for (size_t k = 0; k < size_ && strand_.spent() < end; ++k) {
      std::vector<uint32_t> candidates(neighbours_[order[k]].begin(), neighbours_[order[k]].end());
      std::vector<uint32_t> clique = {order[k]};
      while (!candidates.empty()) {
        const uint32_t chosen =
            std::ranges::max(candidates, {}, [&](uint32_t v) { return neighbours_[v].size(); });
        clique.push_back(chosen);
        for (const uint32_t other : neighbours_[chosen]) beside[other] = chosen;
        co_await strand_.Spend(
            20 + 2 * static_cast<Ticks>(neighbours_[chosen].size() + candidates.size()));
        std::erase_if(candidates, [&](uint32_t v) { return beside[v] != chosen; });
      }
      if (clique.size() > clique_.size()) clique_ = std::move(clique);
      co_await strand_.Spend(50);
    }
  }

  // Takes a colouring without clashes, and sets out for one with a colour fewer.
  Task<> Accept(Values colouring) {
    std::vector<int32_t> sizes(std::ranges::max(colouring) + 1);
    for (const int32_t colour : colouring) ++sizes[colour];
    std::vector<int32_t> order(sizes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](int32_t colour) { return sizes[colour]; });
    colours_ = static_cast<int32_t>(sizes.size() - std::ranges::count(sizes, 0)) - 1;
    for (int32_t rank = 0; rank < std::ssize(order); ++rank) sizes[order[rank]] = rank;
    for (int32_t& colour : colouring) colour = sizes[colour];
    has_tables_ = colours_ >= std::max(2, clique_size()) && BorrowTables();
    proper_ = colouring;
    parents_ = {};
    steps_left_ = 0;
    born_ = 0;
    child_steps_ = kTuning.steps_per_vertex * static_cast<int64_t>(size_);
    co_await strand_.Spend(10 * static_cast<Ticks>(size_));
    if (colours_ >= domain().size()) co_return;
    for (int32_t& colour : colouring) colour += domain().first;
    co_await incumbent_.Offer(std::move(colouring));
  }

  // The first children descend from the last proper colouring and from nothing.
  Task<> BeginChild() {
    const size_t side = born_ % 2;
    Values child = born_ == 0 ? proper_ : Values(size_, colours_);
    if (born_ >= 2) co_await Cross(parents_[side].colours, parents_[1 - side].colours, child);
    for (int32_t& colour : child) {
      if (colour >= colours_) colour = static_cast<int32_t>(random_.Below(colours_));
    }
    co_await tabu_.Start(std::move(child), colours_, strand_);
    steps_left_ = child_steps_;
  }

  // Galinier and Hao's crossover: the parents give their largest remaining class in turn.
  Task<> Cross(const Values& first, const Values& second, Values& child) {
    const std::array<const Values*, 2> parents = {&first, &second};
    std::array<std::vector<int32_t>, 2> sizes = {Values(colours_), Values(colours_)};
    for (size_t vertex = 0; vertex < size_; ++vertex) {
      for (const size_t side : {0, 1}) ++sizes[side][(*parents[side])[vertex]];
    }
    co_await strand_.ForEach(colours_, static_cast<Ticks>(size_), [&](int32_t colour) {
      const std::vector<int32_t>& own = sizes[colour % 2];
      auto largest = static_cast<int32_t>(random_.Below(colours_));
      for (int32_t k = 0, from = largest; k < colours_; ++k) {
        if (own[(from + k) % colours_] > own[largest]) largest = (from + k) % colours_;
      }
      for (size_t vertex = 0; vertex < size_; ++vertex) {
        if ((*parents[colour % 2])[vertex] != largest || child[vertex] < colours_) continue;
        child[vertex] = colour;
        for (const size_t side : {0, 1}) --sizes[side][(*parents[side])[vertex]];
      }
    });
  }

  Task<> EndChild() {
    children_[born_ % 2] = {tabu_.best(), tabu_.best_clashes()};
    if (born_ == 0) elites_ = {};
    if (tabu_.best_clashes() <= elites_[0].clashes) elites_[0] = children_[born_ % 2];
    if (++born_ % 2 != 0) co_return;
    parents_ = children_;
    if (born_ % kTuning.children_per_cycle == 0) {
      if (!elites_[1].colours.empty()) parents_[0] = elites_[1];
      elites_ = {Individual{}, elites_[0]};
    }
    if (HaveConverged()) {
      constexpr double kMostSteps = 1 << 29;  // The tabu search counts its steps in 32 bits.
      born_ = 0;
      child_steps_ = static_cast<int64_t>(
          std::min(kTuning.step_growth * static_cast<double>(child_steps_), kMostSteps));
    }
    co_await strand_.Spend(5 * static_cast<Ticks>(size_));
  }

  bool HaveConverged() const {
    Values match(colours_, -1);
    for (size_t vertex = 0; vertex < size_; ++vertex) {
      int32_t& other = match[parents_[0].colours[vertex]];
      if (other >= 0 && other != parents_[1].colours[vertex]) return born_ > kTuning.most_children;
      other = parents_[1].colours[vertex];
    }
    return true;
  }

  Incumbent& incumbent_;
  Strand& strand_;
  Random& random_;
  const size_t size_;
  const double colour_cost_;
  const double offset_;
  bool has_tables_ = false;
  Grouped<uint32_t> neighbours_;
  TabuColouring tabu_{neighbours_, random_};
  std::vector<uint32_t> clique_;
  Values proper_;        // With its smallest class last.
  int32_t colours_ = 0;  // How many the present attempt may use.
  std::array<Individual, 2> parents_;
  std::array<Individual, 2> children_;
  std::array<Individual, 2> elites_;  // Of this cycle and of the last.
  uint64_t born_ = 0;
  int64_t child_steps_ = 0;
  int64_t steps_left_ = 0;
};

}  // namespace

TacticPtr NewColouring(Incumbent& incumbent) {
  const ConstraintModel& model = incumbent.model();
  if (model.size() == 0 || !model.clamps().empty()) return nullptr;
  for (size_t variable = 0; variable < model.size(); ++variable) {
    if (&model.variables()[variable] != &model.variables()[0]) return nullptr;
  }
  double colour_cost = 0;
  double offset = 0;
  for (const Constraint& constraint : model.constraints()) {
    const Scope scope = model.ScopeOf(constraint);
    const Rule& rule = *constraint.rule;
    if (const auto* comparison = dynamic_cast<const Comparison*>(&rule)) {
      if (!constraint.hard() || !comparison->is_plain_difference()) return nullptr;
      if (scope.variable(0) == scope.variable(1)) return nullptr;
    } else if (dynamic_cast<const DistinctValues*>(&rule) != nullptr) {
      if (constraint.weight < 0 || !scope.HasEveryVariableOnce()) return nullptr;
      colour_cost += constraint.weight;
      // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): it takes a failed cast for a null rule.
    } else if (const Interval range = rule.Bounds(scope);
               !constraint.hard() && range.least == range.most) {
      offset += constraint.weight * range.least;
    } else {
      return nullptr;
    }
  }
  return std::make_unique<Colouring>(incumbent, colour_cost, offset);
}

}  // namespace harmonium::constraints
