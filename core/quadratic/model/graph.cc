#include "core/quadratic/model/graph.h"

#include <algorithm>

namespace harmonium::quadratic {
namespace {

// Merges the repeats in one row and moves it down to `out`. `place[j]` is one past where neighbour
// j was last written, so entries of earlier rows never need clearing.
uint32_t CompactRow(Graph& graph, uint32_t begin, uint32_t end, uint32_t out,
                    Buffer<uint32_t>& place, Graph::RowSummary& summary) {
  const uint32_t row = out;
  for (uint32_t k = begin; k < end; ++k) {
    const uint32_t j = graph.neighbor[k];
    if (place[j] > row) {
      graph.weight[place[j] - 1] += graph.weight[k];
    } else {
      graph.neighbor[out] = j;
      graph.weight[out] = graph.weight[k];
      place[j] = ++out;
    }
  }
  Graph::RowSummary total;
  uint32_t kept = row;
  for (uint32_t k = row; k < out; ++k) {
    const double weight = graph.weight[k];
    const uint32_t j = graph.neighbor[k];
    if (weight == 0 || kept != k) place[j] = 0;
    if (weight == 0) continue;
    graph.neighbor[kept] = j;
    graph.weight[kept++] = weight;
    total.sum += weight;
    total.strength += std::abs(weight);
    total.largest = std::max(total.largest, std::abs(weight));
    graph.step.Add(weight);
  }
  summary = total;
  return kept;
}

}  // namespace

void CommonStep::Refine(double value) {
  // Euclid's algorithm, which stops where the remainder is only rounding.
  const double largest = std::max(value, step_);
  double divisor = largest;
  for (double rest = std::min(value, step_); rest > 1e-9 * largest;) {
    const double dividend = std::exchange(divisor, rest);
    rest = std::abs(std::remainder(dividend, divisor));
  }
  const double step = largest / std::round(largest / divisor);
  exists_ = step > 0x1p-20 * largest && IsWhole(value / step) && IsWhole(step_ / step) &&
            std::isfinite(1 / step);
  step_ = step;
  inverse_ = 1 / step;
}

Task<Graph> BuildGraph(uint32_t size, std::span<const Term> terms, Pace& pace) {
  const Ticks scatter = size > 50'000 ? 8 : 3;
  Graph graph;
  Buffer<uint32_t> next(size);
  co_await pace.ForEach(size, 1, [&](size_t i) { next[i] = 0; });
  co_await pace.ForEach(terms.size(), scatter, [&](size_t t) {
    ++next[terms[t].i];
    ++next[terms[t].j];
  });
  uint32_t total = 0;
  co_await pace.ForEach(size, 1,
                        [&](size_t i) { next[i] = std::exchange(total, total + next[i]); });

  graph.neighbor.resize(total);
  graph.weight.resize(total);
  // Scattered writes would fault in every page of a large graph within one slice.
  co_await pace.ForEach(total / 512, 512, [&](size_t page) {
    graph.neighbor[page * 512] = 0;
    graph.weight[page * 512] = 0;
  });
  co_await pace.ForEach(terms.size(), 3 * scatter, [&](size_t t) {
    const auto [i, j, weight] = terms[t];
    graph.neighbor[next[i]] = j;
    graph.weight[next[i]++] = weight;
    graph.neighbor[next[j]] = i;
    graph.weight[next[j]++] = weight;
  });

  graph.row_start.resize(size + 1);
  graph.summary.resize(size);
  graph.row_start[0] = 0;
  Buffer<uint32_t> place(size);
  co_await pace.ForEach(size, 1, [&](size_t i) { place[i] = 0; });
  co_await pace.ForEach(size, [&](size_t i) {
    const uint32_t begin = i == 0 ? 0 : next[i - 1];
    graph.row_start[i + 1] =
        CompactRow(graph, begin, next[i], graph.row_start[i], place, graph.summary[i]);
    return 15 + scatter * (next[i] - begin);
  });
  co_return graph;
}

}  // namespace harmonium::quadratic
