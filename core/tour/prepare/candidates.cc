#include "core/tour/prepare/candidates.h"

#include <algorithm>
#include <array>

#include "core/base/audit.h"
#include "core/base/tuning.h"
#include "core/tour/prepare/spanning_tree.h"

namespace harmonium::tour {
namespace {

struct Tuning {
  static constexpr const char* kName = "tour.candidates";

  // An edge's rank is its α and its cost divided by this, which settles ties.
  OURS(int, cost_in_rank, 1024);
  // In a directed tour, the usual detour is that to this many-th candidate.
  OURS(size_t, directed_scale_rank, 3);
};
const Tuning kTuning;

using Choice = Candidates::Choice;

constexpr size_t kQuadrants = 4;
constexpr Choice kNoChoice = {INT64_MAX, kNoNode};

// Keeps the choices with the least `cost`, in order.
void Offer(std::span<Choice> kept, Choice choice) {
  size_t place = kept.size() - 1;
  if (choice.cost >= kept[place].cost) return;
  for (; place > 0 && kept[place - 1].cost > choice.cost; --place) kept[place] = kept[place - 1];
  kept[place] = choice;
}

}  // namespace

Task<Candidates> Candidates::Choose(const Circuit& circuit, const Edges& edges, Penalties penalties,
                                    size_t count, Pace& pace) {
  SpanningTree tree(circuit, edges);
  co_await tree.Build(penalties, pace);
  Candidates result;
  result.circuit_ = &circuit;
  result.penalties_ = std::move(penalties);
  const Buffer<Point>& places = circuit.places();
  const size_t width = count + (places.empty() ? 0 : kQuadrants);

  // Each node's α-nearest, and then the nearest in each quadrant, which α overlooks between
  // clusters.
  Buffer<Choice> best(circuit.size() * width);
  co_await pace.ForEach(best.size(), 4, [&](size_t k) { best[k] = kNoChoice; });
  co_await pace.ForEach(edges.size(), 50, [&](size_t k) {
    const Edge& edge = edges[k];
    if (circuit.IsDepot(edge.a) || circuit.IsDepot(edge.b)) return;
    const Cost rank = tree.Alpha(edge, result.penalties_) +
                      Penalized(edge, result.penalties_) / kTuning.cost_in_rank;
    for (const auto& [v, other] : {std::pair(edge.a, edge.b), std::pair(edge.b, edge.a)}) {
      Offer({&best[v * width], count}, {rank, other});
      const size_t quadrant =
          places.empty() ? kQuadrants : geometry::QuadrantOf(places[v], places[other]);
      if (quadrant < kQuadrants)
        Offer({&best[v * width + count + quadrant], 1}, {edge.cost, other});
    }
  });

  result.choices_.reserve(best.size() + circuit.size());
  result.first_.reserve(circuit.size() + 1);
  result.first_.push_back(0);
  result.scales_.resize(circuit.size());
  co_await pace.ForEach(circuit.size(), 15.0 * width,
                        [&](size_t v) { result.AddNode(v, {&best[v * width], width}, count); });
  co_return result;
}

void Candidates::AddNode(Node v, std::span<const Choice> best, size_t count) {
  const auto add = [&](Node other) {
    const auto begin = choices_.begin() + first_.back();
    if (other == kNoNode ||
        std::ranges::find(begin, choices_.end(), other, &Choice::node) != choices_.end())
      return;
    const Choice choice{cost(v, other), other};
    choices_.insert(std::ranges::upper_bound(begin, choices_.end(), choice.cost, {}, &Choice::cost),
                    choice);
  };
  std::array<bool, kQuadrants + 1> covered{};
  for (const Choice& choice : best.first(count)) {
    add(choice.node);
    if (choice.node != kNoNode && best.size() > count)
      covered[geometry::QuadrantOf(circuit_->places()[v], circuit_->places()[choice.node])] = true;
  }
  const size_t own = choices_.size() - first_.back();
  // In a directed tour, each choice is for the same edge, and so they spread twice as fast.
  const Choice* choices = choices_.data() + first_.back();
  const size_t usual =
      std::min<size_t>(own, circuit_->directed() ? kTuning.directed_scale_rank : count);
  scales_[v] = own == 0 ? 0 : static_cast<float>(choices[usual - 1].cost - choices[0].cost);
  mean_scale_ += scales_[v] / circuit_->size();
  for (size_t k = count; k < best.size(); ++k) {
    if (!covered[k - count]) add(best[k].node);
  }
  if (circuit_->depot() != kNoNode && !circuit_->IsDepot(v)) {
    // Any stop may become a free end of the path.
    const Node depot = circuit_->depot() + (circuit_->directed() && v % 2 == 0 ? 1 : 0);
    if (circuit_->fixed(depot)[1] == kNoNode) add(depot);
  }
  assert(choices_.size() - first_.back() <= kMostChoices);
  first_.push_back(choices_.size());
}

}  // namespace harmonium::tour
