// Prepares the search, much as Helsgaun's LKH does: a sparse graph of near edges, node penalties
// from Held and Karp's ascent, and each node's best few edges under those. It reports a tour after
// each stage, so that a short run still has a fair answer.

#include "core/tour/prepare/preprocessing.h"

#include <algorithm>
#include <numeric>

#include "core/base/tuning.h"
#include "core/tour/prepare/assignment.h"
#include "core/tour/prepare/greedy.h"
#include "core/tour/prepare/spanning_tree.h"

namespace harmonium::tour {
namespace {

struct Tuning {
  static constexpr const char* kName = "tour.preprocessing";

  // The ticks for each node from which a run can afford many neighbours.
  OURS(int, ample_work, 30000);
  // Of each point, in the sparse graph.
  OURS(size_t, many_neighbours, 12);
  // The same for a short run.
  OURS(size_t, few_neighbours, 5);
  // A directed problem's assignment takes at most one of this many parts of the work.
  OURS(double, assignment_parts, 4);
  // Of each node, where they can't be read from the first tree.
  OURS(size_t, scanned_neighbours, 16);
  // The cost of an open path's ends, in near edges.
  OURS(double, depot_cost, 2);
  // The usual steps of the ascent.
  OURS(double, ascent_steps, 70.0);
  // Of a long run, for more steps.
  OURS(double, ascent_share, 0.02);
  // More gain nothing.
  OURS(double, most_ascent_steps, 200.0);
  // Of a short run.
  OURS(double, most_ascent_share, 0.15);
  // With time for fewer, there is no ascent.
  OURS(int, fewest_ascent_steps, 50);
  // The α-nearest edges that each node keeps. With the quadrants' and the depot's, they must fit
  // Candidates::kMostChoices.
  PUBLISHED(size_t, candidates, 5);
  // In usual detours, on the edges of each fresh tour of a population.
  OURS(double, noise, 1.5);
};
const Tuning kTuning;

}  // namespace

Task<std::unique_ptr<Preprocessing>> Preprocessing::Run(const TourModel& model,
                                                        const Values& warm_start, Strand& strand) {
  std::vector<uint32_t> stops(model.size());
  std::iota(stops.begin(), stops.end(), 0);
  Buffer<Point> places = co_await Embed(model.spec().distances, strand);
  geometry::KdTree tree;
  if (!places.empty()) {
    Buffer<geometry::KdTree::Item> items(places.size());
    co_await strand.ForEach(items.size(), 10, [&](size_t i) { items[i] = {places[i], stops[i]}; });
    tree = co_await geometry::KdTree::Build(std::move(items), strand);
    co_await strand.ForEach(stops.size(), 4, [&](size_t k) {
      stops[k] = tree.Relabel(k, k);
      places[k] = tree.items()[k].point;
    });
  }
  auto work = std::make_unique<Preprocessing>(model, std::move(stops), std::move(places));
  if (work->circuit_.contradictory()) co_return nullptr;
  co_await work->circuit_.Offer(work->circuit_.Assemble({}), strand);
  const bool reusable =
      !tree.items().empty() && model.spec().required.empty() && model.spec().forbidden.empty();
  co_await work->FindEdges(reusable ? &tree : nullptr, strand);
  tree = {};
  co_await work->Refine(warm_start, strand);
  co_return work;
}

Task<> Preprocessing::FindEdges(const geometry::KdTree* tree, Strand& strand) {
  penalties_.resize(circuit_.size());
  // More neighbours give α more to choose from, where there is time.
  const size_t count = strand.remaining() > kTuning.ample_work * circuit_.size()
                           ? kTuning.many_neighbours
                           : kTuning.few_neighbours;
  if (tree != nullptr) {
    edges_ = co_await NearEdges(circuit_, *tree, count, strand);
    co_return;
  }
  if (circuit_.directed())
    seeds_ = co_await AssignSuccessors(circuit_, strand.remaining() / kTuning.assignment_parts,
                                       penalties_, strand);
  std::vector<Node> nodes;
  for (Node v = 0; v < circuit_.size(); ++v) {
    if (circuit_.fixed(v)[1] == kNoNode && !circuit_.IsDepot(v)) nodes.push_back(v);
  }
  edges_ = co_await NearEdges(circuit_, nodes, kTuning.scanned_neighbours, penalties_, strand);
}

// With a tour in it, the graph is connected and the ascent has a bound.
Task<> Preprocessing::AddTourEdges(const Order& order, Pace& pace) {
  std::vector<std::array<Node, 2>> missing(order.size());
  co_await pace.ForEach(order.size(), 4, [&](size_t k) {
    const Node before = order[k == 0 ? order.size() - 1 : k - 1];
    missing[order[k]][0] = before;
    missing[before][1] = order[k];
  });
  co_await pace.ForEach(edges_.size(), 3, [&](size_t k) {
    std::ranges::replace(missing[edges_[k].a], edges_[k].b, kNoNode);
    std::ranges::replace(missing[edges_[k].b], edges_[k].a, kNoNode);
  });
  co_await pace.ForEach(order.size(), 2, [&](size_t v) {
    const Node other = missing[v][1];
    if (other == kNoNode || circuit_.IsFixed(v, other)) return;
    edges_.push_back({static_cast<Node>(v), other, circuit_.cost(v, other)});
  });
}

Task<> Preprocessing::Refine(const Values& warm_start, Strand& strand) {
  first_tour_ = co_await GreedyTour(circuit_, seeds_, edges_, penalties_, strand);
  co_await circuit_.Offer(first_tour_, strand);
  double mean_cost = 0;
  co_await strand.ForEach(edges_.size(), 1, [&](size_t k) {
    mean_cost += static_cast<double>(edges_[k].cost) / edges_.size();
  });
  circuit_.set_depot_cost(static_cast<Cost>(kTuning.depot_cost * mean_cost));
  co_await AddTourEdges(first_tour_, strand);

  // A few steps of the ascent do more harm than good, and many pay only in a long run.
  const Ticks step_cost = SpanningTree(circuit_, edges_).cost();
  const double in_budget = strand.remaining() / step_cost;
  const double wanted = strand.open_ended()
                            ? kTuning.ascent_steps
                            : std::clamp(kTuning.ascent_share * in_budget, kTuning.ascent_steps,
                                         kTuning.most_ascent_steps);
  const auto steps = static_cast<int>(std::min(wanted, kTuning.most_ascent_share * in_budget));
  if (steps >= kTuning.fewest_ascent_steps) {
    co_await Ascend(circuit_, edges_, steps, penalties_, strand);
    first_tour_ = co_await GreedyTour(circuit_, seeds_, edges_, penalties_, strand);
  }
  if (!warm_start.empty()) {
    // A start that is longer than the greedy tour is no head start.
    Order warm = co_await CompleteTour(circuit_, warm_start, edges_, penalties_, strand);
    co_await circuit_.Offer(warm, strand);
    if (circuit_.Length(warm) < circuit_.Length(first_tour_)) first_tour_ = std::move(warm);
  }
  candidates_ =
      co_await Candidates::Choose(circuit_, edges_, penalties_, kTuning.candidates, strand);
}

Task<Order> Preprocessing::RandomTour(Strand& strand) const {
  Edges edges;
  co_await strand.ForEach(circuit_.size(), 30, [&](size_t v) {
    for (const auto& [cost, other] : candidates_.of(v)) {
      const double noise = kTuning.noise *
                           std::min(candidates_.scale(v), candidates_.scale(other)) *
                           strand.random().Uniform();
      if (!circuit_.IsDepot(other))
        edges.push_back({static_cast<Node>(v), other,
                         cost - penalties_[v] - penalties_[other] + static_cast<Cost>(noise)});
    }
  });
  const Edges no_seeds;
  co_return co_await GreedyTour(circuit_, no_seeds, edges, penalties_, strand);
}

}  // namespace harmonium::tour
