// Chooses an elimination order greedily, by the weighted min-fill rule: next goes the variable
// whose neighbours need the fewest new links. Random biases make each try another order. Where
// every table would be too large, it holds a variable fixed, and goes on.

#include "core/completion/network/ordering.h"

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "core/base/tuning.h"

namespace harmonium::completion {
namespace {

struct Tuning {
  static constexpr const char* kName = "completion.ordering";

  // The weight of a table's size beside its fill, which settles ties.
  OURS(double, size_in_rank, 0.01);
  // A bias raises a variable's rank by up to this share.
  OURS(double, most_noise, 0.6);
};
const Tuning kTuning;

constexpr double kTooLarge = 1e12;

class Orderer {
 public:
  Orderer(const Network& network, double cap, const std::vector<double>& reluctance)
      : network_(network),
        cap_(std::log(cap) + 1e-6),
        reluctance_(reluctance),

        nodes_(network.sizes.size()) {}

  Task<Ordering> Run(const std::vector<double>& biases, Pace& pace) {
    for (uint32_t v = 0; v < nodes_.size(); ++v) {
      nodes_[v].weight = nodes_[v].own_weight = std::log(network_.sizes[v]);
      nodes_[v].bias = biases[v];
    }
    co_await pace.ForEach(network_.factors.size(), [&](size_t f) {
      const Scope& scope = network_.factors[f].scope;
      for (size_t i = 0; i < scope.size(); ++i) {
        for (size_t j = 0; j < i; ++j) Link(scope[i], scope[j]);
      }
      return TakeTicks();
    });
    co_await pace.ForEach(nodes_.size(), [&](size_t v) {
      Rank(v);
      return TakeTicks();
    });
    co_await pace.Repeat([&] { return Step() ? TakeTicks() : Pace::kDone; });
    for (uint32_t v = 0; v < nodes_.size(); ++v) {
      if (!nodes_[v].gone) out_.held.push_back(v);
    }
    co_return std::move(out_);
  }

 private:
  struct Node {
    absl::flat_hash_set<uint32_t> neighbours;
    double own_weight = 0;
    double weight = 0;  // The logarithm of its table's size.
    double bias = 1;
    double rank = 0;
    bool gone = false;
  };
  using Entry = std::pair<double, uint32_t>;

  Ticks TakeTicks() { return std::exchange(ticks_, 0) + 10; }

  // A hash set's own order differs from run to run.
  std::vector<uint32_t> Neighbours(uint32_t v) {
    std::vector<uint32_t> list(nodes_[v].neighbours.begin(), nodes_[v].neighbours.end());
    std::ranges::sort(list);
    ticks_ += 40 + 15.0 * list.size();
    return list;
  }

  bool Link(uint32_t a, uint32_t b) {
    ticks_ += 10;
    if (!nodes_[a].neighbours.insert(b).second) return false;
    nodes_[b].neighbours.insert(a);
    nodes_[a].weight += nodes_[b].own_weight;
    nodes_[b].weight += nodes_[a].own_weight;
    ticks_ += 60;
    return true;
  }

  void Rank(uint32_t v) {
    Node& node = nodes_[v];
    node.rank = kTooLarge + node.weight * node.bias;
    if (node.weight <= cap_) {
      const std::vector<uint32_t> around = Neighbours(v);
      double fill = 0;
      for (size_t i = 0; i < around.size(); ++i) {
        const Node& one = nodes_[around[i]];
        for (size_t j = 0; j < i; ++j) {
          if (!one.neighbours.contains(around[j]))
            fill += one.own_weight + nodes_[around[j]].own_weight;
        }
      }
      ticks_ += 3.0 * around.size() * around.size();
      node.rank = (fill + kTuning.size_in_rank * node.weight) * node.bias;
    }
    queue_.emplace(node.rank, v);
    ticks_ += 60;
  }

  bool Step() {
    if (queue_.empty()) return false;
    const auto [rank, v] = queue_.top();
    queue_.pop();
    ticks_ += 60;
    if (nodes_[v].gone || nodes_[v].rank != rank) return true;
    if (rank < kTooLarge || nodes_[v].neighbours.empty()) {
      Eliminate(v);
      return true;
    }
    if (reluctance_.empty()) return false;
    const uint32_t held = std::ranges::max(Neighbours(v), {}, [&](uint32_t u) {
      return nodes_[u].weight * nodes_[u].bias / reluctance_[u];
    });
    out_.held.push_back(held);
    for (const uint32_t u : Remove(held)) Rank(u);
    return true;
  }

  void Eliminate(uint32_t v) {
    out_.order.push_back(v);
    out_.entries += std::exp(nodes_[v].weight);
    out_.stored += std::exp(nodes_[v].weight - nodes_[v].own_weight);
    std::vector<uint32_t> changed = Remove(v);
    const size_t count = changed.size();
    for (size_t i = 0; i < count; ++i) {
      for (size_t j = 0; j < i; ++j) {
        if (Link(changed[i], changed[j])) AddShared(changed[i], changed[j], changed);
      }
    }
    std::ranges::sort(changed);
    changed.erase(std::ranges::unique(changed).begin(), changed.end());
    for (const uint32_t u : changed) Rank(u);
  }

  void AddShared(uint32_t a, uint32_t b, std::vector<uint32_t>& list) {
    if (nodes_[a].neighbours.size() > nodes_[b].neighbours.size()) std::swap(a, b);
    for (const uint32_t u : nodes_[a].neighbours) {
      if (nodes_[b].neighbours.contains(u)) list.push_back(u);
    }
    ticks_ += 12.0 * nodes_[a].neighbours.size();
  }

  std::vector<uint32_t> Remove(uint32_t v) {
    std::vector<uint32_t> around = Neighbours(v);
    nodes_[v].gone = true;
    for (const uint32_t u : around) {
      nodes_[u].neighbours.erase(v);
      nodes_[u].weight -= nodes_[v].own_weight;
    }
    nodes_[v].neighbours = {};
    return around;
  }

  const Network& network_;
  double cap_;
  const std::vector<double>& reluctance_;

  std::vector<Node> nodes_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue_;
  Ordering out_;
  Ticks ticks_ = 0;
};

}  // namespace

std::vector<double> NewBiases(const Network& network, Random& random) {
  const double noise = kTuning.most_noise * random.Uniform();
  std::vector<double> biases(network.sizes.size());
  for (double& bias : biases) bias = 1 + noise * random.Uniform();
  return biases;
}

Task<Ordering> Order(const Network& network, double cap, const std::vector<double>& reluctance,
                     const std::vector<double>& biases, Pace& pace) {
  Orderer orderer(network, cap, reluctance);
  co_return co_await orderer.Run(biases, pace);
}

}  // namespace harmonium::completion
