#include "core/constraints/sat/diagram.h"

#include <algorithm>
#include <map>
#include <utility>

namespace harmonium::constraints {

void Diagram::AddLayer(uint32_t variable, const std::function<double(int32_t)>& part) {
  if (!encoder_.Affords(encoder_.domains().span(variable))) return;
  std::vector<double> parts;
  encoder_.domains().ForEach(variable, [&](int32_t value) { parts.push_back(part(value)); });
  std::ranges::sort(parts);
  parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
  least_ += parts.front();
  if (parts.size() == 1) return;
  reach_ += parts.back() - parts.front();
  Layer& layer = layers_.emplace_back(Layer{{0, kTrue}});
  for (const double level : std::span(parts).subspan(1)) {
    if (!encoder_.Affords()) return;
    layer.push_back({level - parts.front(), encoder_.Among(variable, [&](int32_t value) {
                       return part(value) >= level;
                     })});
  }
}

// The two common shapes that need no diagram: a clause, and at most one of several.
bool Diagram::DemandDirectly(double room) {
  const double rise = layers_.front().back().rise;
  bool is_clause = true;
  bool is_choice = room >= rise && room < 2 * rise;
  std::vector<Literal> literals;
  for (const Layer& layer : layers_) {
    if (layer.size() > 2) return false;
    is_clause = is_clause && reach_ - layer.back().rise <= room;
    is_choice = is_choice && layer.back().rise == rise;
    literals.push_back(layer.back().reached);
  }
  if (is_clause) {
    for (Literal& literal : literals) literal = -literal;
    encoder_.Demand(literals, reach_ - room);
    return true;
  }
  if (!is_choice || !encoder_.hard()) return false;
  encoder_.DemandAtMostOne(literals);
  return true;
}

bool Diagram::DemandAtMost(double bound) {
  if (!encoder_.Affords()) return false;
  const double room = bound - least_;
  if (reach_ <= room || (!layers_.empty() && DemandDirectly(room))) return true;
  // Large steps first keep the diagram narrow.
  std::ranges::stable_sort(layers_, std::greater(), [](const Layer& l) { return l.back().rise; });
  std::map<double, Literal> nodes = {{0, kTrue}};
  const auto new_node = [&](double sum) { return sum == 0 ? kTrue : encoder_.Fresh(); };
  double ahead = reach_;
  for (const Layer& layer : layers_) {
    ahead -= layer.back().rise;
    std::map<double, Literal> next;
    for (const auto& [sum, node] : nodes) {
      if (!encoder_.Affords(2 * layer.size())) return false;
      for (const auto& [rise, reached] : layer) {
        if (sum + rise + ahead <= room) continue;
        if (sum + rise > room && encoder_.hard()) {
          encoder_.Demand({-node, -reached});
          break;
        }
        Literal& child = next[sum + rise];
        if (child == 0) child = new_node(sum + rise);
        encoder_.Define({-node, -reached, child});
      }
    }
    nodes = std::move(next);
  }
  // Each final node passes the bound, and pays for its step above the one before.
  std::pair<double, Literal> below = {room, kTrue};
  for (const auto& [sum, node] : nodes) {
    encoder_.Define({-node, below.second});
    encoder_.Demand({-node}, sum - below.first);
    below = {sum, node};
  }
  return true;
}

}  // namespace harmonium::constraints
