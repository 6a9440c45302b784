#include "core/constraints/local/cost_table.h"

#include <algorithm>

namespace harmonium::constraints {

int64_t CostTable::Reserve(uint32_t variable, const Assignment& assignment) {
  origins_.resize(assignment.now.size(), kNone);
  if (!Watches(variable)) {
    origins_[variable] = std::ssize(costs_) - assignment.variables[variable].first;
    costs_.resize(costs_.size() + assignment.variables[variable].size());
  }
  return origins_[variable];
}

const CostTable::Matrix* CostTable::Keep(std::vector<double> costs, size_t columns) {
  const std::string_view bytes(reinterpret_cast<const char*>(costs.data()),
                               costs.size() * sizeof(double));
  const Matrix*& kept = by_columns_and_bytes_[{columns, bytes}];
  if (kept != nullptr) return kept;
  const size_t rows = costs.size() / columns;
  std::vector<double> backwards(costs.size());
  std::vector<Extent> extents(rows + columns, {UINT32_MAX, 0});
  for (uint32_t i = 0; i < rows; ++i) {
    for (uint32_t j = 0; j < columns; ++j) {
      if (costs[i * columns + j] == 0) continue;
      backwards[j * rows + i] = costs[i * columns + j];
      extents[i] = {std::min(extents[i].begin, j), j + 1};
      extents[rows + j] = {std::min(extents[rows + j].begin, i), i + 1};
    }
  }
  return kept = &matrices_.emplace_back(
             Matrix{std::move(costs), std::move(backwards), std::move(extents)});
}

void CostTable::AddPair(uint32_t first, uint32_t second, double scale, const Matrix* matrix,
                        const Assignment& assignment) {
  if (first == second) {
    const Domain& domain = assignment.variables[first];
    const auto diagonal = [&](int32_t value) {
      return scale * matrix->forwards[(value - domain.first) * (domain.size() + 1)];
    };
    AddSingle(first, diagonal, assignment);
    return;
  }
  Reserve(first, assignment);
  Reserve(second, assignment);
  pairs_.push_back({first, second, scale, matrix});
}

Task<> CostTable::Index(const Assignment& assignment, Pace& pace) {
  origins_.resize(assignment.now.size(), kNone);
  const auto width = [&](uint32_t other) {
    return static_cast<uint32_t>(assignment.variables[other].size());
  };
  const auto emit = [&](size_t k, auto add) {
    const auto& [first, second, scale, matrix] = pairs_[k];
    add(first, {second, width(second), scale, matrix->forwards.data(), matrix->extents.data()});
    add(second,
        {first, width(first), scale, matrix->backwards.data(), &matrix->extents[width(first)]});
  };
  co_await links_.Build(assignment.now.size(), pairs_.size(), emit, pace);
  if (pairs_.empty()) co_return;
  co_await pace.ForEach(assignment.now.size(), [&](size_t variable) {
    std::ranges::sort(links_.Mutable(variable), {}, &Link::other);
    const size_t held = assignment.now[variable] - assignment.variables[variable].first;
    Ticks ticks = 5;
    for (const Link& link : links_[variable]) {
      double* costs = &costs_[origins_[link.other] + assignment.variables[link.other].first];
      for (size_t k = 0; k < link.width; ++k)
        costs[k] += link.scale * link.rows[held * link.width + k];
      ticks += 30 + 0.5 * link.width;
    }
    return ticks;
  });
}

// The look-ups for two linked variables each take the other to stay where it is.
double CostTable::Interplay(Assignment& assignment) const {
  double correction = 0;
  for (size_t i = 1; i < assignment.moved.size(); ++i) {
    const uint32_t a = assignment.moved[i];
    const std::span<const Link> links = links_[a];
    if (links.empty()) continue;
    const int32_t a_first = assignment.variables[a].first;
    for (const uint32_t b : std::span(assignment.moved).first(i)) {
      const int32_t b_first = assignment.variables[b].first;
      const int32_t from = assignment.now[b] - b_first;
      const int32_t to = assignment.next[b] - b_first;
      for (auto link = std::ranges::lower_bound(links, b, {}, &Link::other);
           link != links.end() && link->other == b; ++link) {
        const double* before = link->rows + size_t{link->width} * (assignment.now[a] - a_first);
        const double* after = link->rows + size_t{link->width} * (assignment.next[a] - a_first);
        correction += link->scale * (after[to] - after[from] - before[to] + before[from]);
      }
      assignment.ticks += 25;
    }
  }
  return correction;
}

void CostTable::Update(Assignment& assignment) {
  const auto add_difference = kernels_.add_difference;
  for (const uint32_t variable : assignment.moved) {
    const size_t from = assignment.now[variable] - assignment.variables[variable].first;
    const size_t to = assignment.next[variable] - assignment.variables[variable].first;
    for (const Link& link : links_[variable]) {
      const auto [begin, end] = link.Concerns(from, to);
      if (begin >= end) continue;
      const double* rows = link.rows + begin;
      add_difference(
          link.scale, rows + to * link.width, rows + from * link.width, end - begin,
          &costs_[origins_[link.other] + assignment.variables[link.other].first + begin]);
      assignment.ticks += 3.5 + 0.15 * (end - begin);
    }
    assignment.ticks += 0.7 * links_[variable].size();
  }
}

}  // namespace harmonium::constraints
