#include "core/constraints/special/tabu_colouring.h"

#include <algorithm>
#include <utility>

#include "core/base/audit.h"
#include "core/base/tuning.h"
#include "hwy/base.h"

namespace harmonium::constraints {
namespace {

struct Tuning {
  static constexpr const char* kName = "colouring.tabu";

  // The clashing vertices that one step looks at.
  OURS(size_t, most_scanned, 200);
  // A vertex may not take its old colour for fewer than this many steps, drawn at random.
  PUBLISHED(int, random_tenure, 10);
  // And for this many fifths of a step more for each clashing vertex.
  PUBLISHED(size_t, tenure_fifths, 3);
};
const Tuning kTuning;

}  // namespace

Task<> TabuColouring::Start(Values colours, int32_t colour_count, Pace& pace) {
  colours_ = std::move(colours);
  width_ = hwy::RoundUpTo(colour_count, kRowPadding);
  counts_.resize(colours_.size() * width_);
  free_at_.resize(counts_.size());
  cheapest_.resize(colours_.size());
  for (IndexSet* set : {&clashing_, &changed_}) {
    set->Clear();
    set->Resize(colours_.size());
  }
  clashes_ = 0;
  steps_ = 0;
  co_await pace.ForEach(colours_.size(), [&](uint32_t vertex) {
    int32_t* counts = &counts_[vertex * width_];
    for (size_t colour = 0; colour < width_; ++colour) {
      const bool padding = std::cmp_greater_equal(colour, colour_count);
      counts[colour] = 0;
      free_at_[vertex * width_ + colour] = padding ? INT32_MAX : 0;
    }
    free_at_[vertex * width_ + colours_[vertex]] = INT32_MAX;
    for (const uint32_t other : neighbours_[vertex]) ++counts[colours_[other]];
    clashes_ += counts[colours_[vertex]];
    if (counts[colours_[vertex]] > 0) clashing_.Insert(vertex);
    return 10 + static_cast<Ticks>(width_ + neighbours_[vertex].size());
  });
  clashes_ /= 2;
  best_ = colours_;
  best_clashes_ = clashes_;
}

Ticks TabuColouring::Step() {
  ++steps_;
  const size_t count = std::min(clashing_.size(), kTuning.most_scanned);
  const uint32_t* vertices = &*clashing_.begin() + random_.Below(clashing_.size() - count + 1);
  kernels_.cheapest_free(counts_.data(), free_at_.data(), width_, {vertices, count}, steps_,
                         cheapest_.data());
  int32_t least = INT32_MAX;
  for (size_t k = 0; k < count; ++k) {
    cheapest_[k] -= counts_[vertices[k] * width_ + colours_[vertices[k]]];
    least = std::min(least, cheapest_[k]);
  }
  // The ties are gathered in place, first of vertices and then of the chosen one's colours.
  size_t ties = 0;
  for (size_t k = 0; k < count; ++k) {
    const bool ties_too = cheapest_[k] == least;
    cheapest_[ties] = static_cast<int32_t>(k);
    ties += ties_too ? 1 : 0;
  }
  const uint32_t vertex = vertices[cheapest_[random_.Below(ties)]];
  const size_t row = vertex * width_;
  const int32_t wanted = least + counts_[row + colours_[vertex]];
  cheapest_.resize(std::max(cheapest_.size(), width_));
  ties = 0;
  for (size_t colour = 0; colour < width_; ++colour) {
    cheapest_[ties] = static_cast<int32_t>(colour);
    ties += static_cast<size_t>(counts_[row + colour] == wanted) &
            static_cast<size_t>(free_at_[row + colour] <= steps_);
  }
  if (ties > 0) Recolour(vertex, cheapest_[random_.Below(ties)]);
  return 60 + 0.15 * static_cast<Ticks>((count + 4) * width_) +
         static_cast<Ticks>(neighbours_[vertex].size());
}

int64_t TabuColouring::CountClashes() const {
  int64_t ends = 0;
  for (size_t vertex = 0; vertex < colours_.size(); ++vertex) {
    for (const uint32_t other : neighbours_[vertex]) ends += colours_[other] == colours_[vertex];
  }
  return ends / 2;
}

void TabuColouring::Recolour(uint32_t vertex, int32_t colour) {
  const int32_t old = std::exchange(colours_[vertex], colour);
  const size_t row = vertex * width_;
  clashes_ += counts_[row + colour] - counts_[row + old];
  free_at_[row + old] = steps_ + 1 +
                        static_cast<int32_t>(random_.Below(kTuning.random_tenure) +
                                             clashing_.size() * kTuning.tenure_fifths / 5);
  free_at_[row + colour] = INT32_MAX;
  for (const uint32_t other : neighbours_[vertex]) {
    int32_t* counts = &counts_[other * width_];
    --counts[old];
    ++counts[colour];
    const int32_t own = colours_[other];
    if (own == colour) clashing_.Insert(other);
    if (own == old && counts[old] == 0) clashing_.Erase(other);
  }
  if (counts_[row + colour] == 0) clashing_.Erase(vertex);
  changed_.Insert(vertex);
  assert(!AuditIsDue(neighbours_.Between(0, colours_.size()).size()) || clashes_ == CountClashes());
  if (clashes_ > best_clashes_) return;
  best_clashes_ = clashes_;
  for (const uint32_t changed : changed_) best_[changed] = colours_[changed];
  changed_.Clear();
}

}  // namespace harmonium::constraints
