#include "core/completion/network/clamping.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/grouped.h"

namespace harmonium::completion {
namespace {

class Clamper {
 public:
  Clamper(const Network& network, Pace& pace) : network_(network), pace_(pace) {}

  Task<std::optional<Clamped>> Run(const Values& given) {
    out_.visible = network_.visible;
    out_.domains.resize(network_.sizes.size());
    co_await pace_.ForEach(out_.domains.size(), 20, [&](size_t v) {
      const bool free = v >= given.size() || given[v] < 0;
      out_.domains[v].resize(free ? network_.sizes[v] : 1);
      std::iota(out_.domains[v].begin(), out_.domains[v].end(), free ? 0 : given[v]);
    });
    co_await Propagate();
    if (impossible_) co_return std::nullopt;
    AddVariables();
    co_await pace_.ForEach(network_.factors.size(),
                           [&](size_t f) { return Slice(network_.factors[f]); });
    // Each addition rounds once, and each entry comes from a few rounded operations.
    constexpr double kRoundingsPerEntry = 8;
    const bool exact = all_whole_ && magnitude_ < 0x1p53;
    out_.rest.rounding =
        exact ? 0 : (network_.factors.size() + kRoundingsPerEntry) * 0x1p-52 * magnitude_;
    co_return std::move(out_);
  }

 private:
  // Calls visit(index) for each entry within the domains, with their places in `digits_`.
  template <typename Visit>
  Ticks ForEachEntry(const Network::Factor& factor, Visit visit) {
    const Scope& scope = factor.scope;
    digits_.assign(scope.size(), 0);
    for (Ticks ticks = 40;; ticks += 3 + 2.0 * scope.size()) {
      size_t index = 0;
      for (size_t k = 0; k < scope.size(); ++k) {
        index = index * network_.sizes[scope[k]] + out_.domains[scope[k]][digits_[k]];
      }
      visit(factor.first + index);
      size_t k = scope.size();
      for (; k > 0 && ++digits_[k - 1] == out_.domains[scope[k - 1]].size(); --k)
        digits_[k - 1] = 0;
      if (k == 0) return ticks;
    }
  }

  Task<> Propagate() {
    co_await pace_.ForEach(network_.factors.size(), [&](size_t f) {
      if (!std::ranges::all_of(network_.Table(network_.factors[f]), Possible))
        waiting_.push_back(f);
      return 5 + network_.factors[f].size;
    });
    if (waiting_.empty()) co_return;
    const auto list = [&](size_t k, auto add) {
      for (const uint32_t variable : network_.factors[waiting_[k]].scope)
        add(variable, waiting_[k]);
    };
    co_await with_zeros_.Build(network_.sizes.size(), waiting_.size(), list, pace_);
    is_waiting_.assign(network_.factors.size(), true);
    co_await pace_.Repeat([&] { return waiting_.empty() || impossible_ ? Pace::kDone : Revise(); });
  }

  Ticks Revise() {
    const uint32_t f = waiting_.back();
    waiting_.pop_back();
    const Scope& scope = network_.factors[f].scope;
    used_.resize(std::max(used_.size(), scope.size()));
    for (size_t k = 0; k < scope.size(); ++k) used_[k].assign(out_.domains[scope[k]].size(), 0);
    impossible_ = true;
    const Ticks ticks = ForEachEntry(network_.factors[f], [&](size_t index) {
      if (!Possible(network_.entries[index])) return;
      impossible_ = false;
      for (size_t k = 0; k < scope.size(); ++k) used_[k][digits_[k]] = 1;
    });
    for (size_t k = 0; k < scope.size(); ++k) {
      auto& domain = out_.domains[scope[k]];
      size_t kept = 0;
      for (size_t place = 0; place < domain.size(); ++place) {
        if (used_[k][place] != 0) domain[kept++] = domain[place];
      }
      if (kept == domain.size()) continue;
      domain.resize(kept);
      for (const uint32_t other : with_zeros_[scope[k]]) {
        if (!is_waiting_[other]) waiting_.push_back(other);
        is_waiting_[other] = true;
      }
    }
    is_waiting_[f] = false;
    return 2 * ticks;
  }

  // Factor i of the rest collects all that concerns variable i alone.
  void AddVariables() {
    Network& rest = out_.rest;
    rest.temperature = network_.temperature;
    places_.resize(out_.domains.size());
    for (uint32_t v = 0; v < out_.domains.size(); ++v) {
      if (out_.domains[v].size() == 1) continue;
      places_[v] = rest.sizes.size();
      out_.origins.push_back(v);
      rest.sizes.push_back(out_.domains[v].size());
      rest.visible += v < network_.visible ? 1 : 0;
      rest.Add({places_[v]});
    }
  }

  Ticks Slice(const Network::Factor& factor) {
    Network& rest = out_.rest;
    Scope scope;
    for (const uint32_t v : factor.scope) {
      if (out_.domains[v].size() > 1) scope.push_back(places_[v]);
    }
    double largest = 0;
    const auto take = [&](size_t index) {
      const double entry = network_.entries[index];
      if (Possible(entry) && std::abs(entry) > largest)
        magnitude_ += std::abs(entry) - std::exchange(largest, std::abs(entry));
      all_whole_ = all_whole_ && entry == std::floor(entry);
      return entry;
    };
    if (scope.empty())
      return ForEachEntry(factor, [&](size_t index) { out_.constant += take(index); });
    if (scope.size() > 1) rest.Add(scope);
    const bool has_summed = !network_.summed.empty();
    if (has_summed) rest.summed.resize(rest.entries.size());
    size_t place = (scope.size() > 1 ? rest.factors.back() : rest.factors[scope[0]]).first;
    return ForEachEntry(factor, [&](size_t index) {
      if (has_summed) rest.summed[place] += network_.summed[index];
      rest.entries[place++] += take(index);
    });
  }

  const Network& network_;
  Pace& pace_;
  Clamped out_;
  bool impossible_ = false;
  bool all_whole_ = true;
  double magnitude_ = 0;  // The sum of the sliced tables' largest entries.
  Grouped<uint32_t> with_zeros_;
  std::vector<uint32_t> waiting_;
  std::vector<bool> is_waiting_;
  std::vector<std::vector<uint8_t>> used_;
  std::vector<uint32_t> digits_;
  std::vector<uint32_t> places_;
};

}  // namespace

Values Clamped::Expand(const Values& state) const {
  Values whole(visible);
  for (size_t v = 0; v < visible; ++v) whole[v] = domains[v][0];
  for (size_t k = 0; k < rest.visible; ++k) whole[origins[k]] = domains[origins[k]][state[k]];
  return whole;
}

Task<std::optional<Clamped>> Clamp(const Network& network, const Values& given, Pace& pace) {
  Clamper clamper(network, pace);
  co_return co_await clamper.Run(given);
}

}  // namespace harmonium::completion
