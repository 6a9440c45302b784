// Shrinks a conflict by deletion (Chinneck and Dravnieks, 1991): a rule is left out for good if the
// rest still can't hold. Each refutation also tells which rules it used, and the others go at once.
// Where that tells little, leaving out twice as many after each success keeps the questions few.

#include "core/constraints/conflict/conflict.h"

#include <algorithm>
#include <ranges>

#include "absl/container/flat_hash_set.h"
#include "core/base/tuning.h"
#include "core/constraints/conflict/refuter.h"

namespace harmonium::constraints {
namespace {

struct Tuning {
  static constexpr const char* kName = "conflict";

  // It may take this many times the work of the proof, which it has to repeat at least once.
  OURS(double, work_ratio, 2);
  // Or these ticks, if that is more. A person who is told "infeasible" will wait so long for why.
  OURS(double, least_work, 1e9);
  // The same until there is a first conflict. Where none comes soon, the proof had an argument that
  // the refuter lacks.
  OURS(double, least_first_work, 1e8);
};
const Tuning kTuning;

// A hard constraint, or a clamp.
struct Suspect {
  enum class Standing : uint8_t { kUntried, kNeeded, kUndecided };

  const Constraint* constraint = nullptr;
  Refuter::Clamp clamp;
  Standing standing = Standing::kUntried;
};

class ConflictSearch {
 public:
  ConflictSearch(const ConstraintModel& model, Strand& strand) : model_(model), strand_(strand) {}

  Task<> Run() {
    const Ticks proof = strand_.spent();
    Ticks least = kTuning.least_first_work;
    while (!fiber_.done() &&
           strand_.spent() < proof + std::max(least, kTuning.work_ratio * proof)) {
      co_await fiber_.Slice(kTicksPerUnit, strand_);
      if (std::optional<Conflict> news = std::exchange(news_, std::nullopt)) {
        strand_.Explain(*std::move(news));
        least = kTuning.least_work;
      }
    }
  }

 private:
  using Standing = Suspect::Standing;

  // From here on, all is inside the fiber.
  void Shrink() {
    Refuter refuter(model_, fiber_, strand_.borrow());
    // This fails where only a file's upper bound on the cost rules the solutions out.
    if (Try(Everything(), refuter) != Oracle::Answer::kUnsatisfiable) return;
    for (size_t stride = 1; refuter.alive();) {
      // Those that have been tried come first, since both the trials and the shrinking keep order.
      const auto first = std::ranges::find(suspects_, Standing::kUntried, &Suspect::standing);
      if (first == suspects_.end()) break;
      stride = std::min<size_t>(stride, suspects_.end() - first);
      std::vector<Suspect> rest(suspects_.begin(), first);
      rest.insert(rest.end(), first + stride, suspects_.end());
      const Oracle::Answer answer = Try(rest, refuter);
      if (answer == Oracle::Answer::kUnsatisfiable) {
        stride *= 2;
      } else if (stride > 1) {
        stride /= 2;
      } else {
        first->standing =
            answer == Oracle::Answer::kSatisfiable ? Standing::kNeeded : Standing::kUndecided;
      }
    }
    Publish();
  }

  std::vector<Suspect> Everything() const {
    std::vector<Suspect> all;
    for (const auto& [variable, value] : model_.clamps())
      all.push_back({.clamp = {variable, value}});
    std::ranges::sort(all, {}, &Suspect::clamp);
    for (const Constraint& constraint : model_.constraints()) {
      if (constraint.hard()) all.push_back({.constraint = &constraint});
    }
    return all;
  }

  // If these can't hold together, those that it took to show that become the suspects.
  Oracle::Answer Try(const std::vector<Suspect>& chosen, Refuter& refuter) {
    std::deque<Constraint> constraints;
    std::vector<Refuter::Clamp> clamps;
    for (const Suspect& suspect : chosen) {
      if (suspect.constraint != nullptr) {
        constraints.push_back(*suspect.constraint);
      } else {
        clamps.push_back(suspect.clamp);
      }
    }
    std::vector<bool> used;
    const Oracle::Answer answer = refuter.Decide(constraints, clamps, used);
    if (answer != Oracle::Answer::kUnsatisfiable) return answer;

    absl::flat_hash_set<uint32_t> involved;
    for (size_t k = 0; k < constraints.size() && !clamps.empty(); ++k) {
      if (!used[k]) continue;
      for (const Term& term : model_.ScopeOf(constraints[k]).terms) involved.insert(term.variable);
    }
    suspects_.clear();
    for (size_t next = 0; const Suspect& suspect : chosen) {
      if (suspect.constraint != nullptr ? used[next++] : involved.contains(suspect.clamp.first))
        suspects_.push_back(suspect);
    }
    Publish();
    return answer;
  }

  void Publish() {
    Conflict& conflict = news_.emplace(Conflict());
    if (suspects_.size() > Breaches::kMostListed) return;
    conflict.minimal = true;
    for (const Suspect& suspect : suspects_) {
      conflict.minimal = conflict.minimal && suspect.standing == Standing::kNeeded;
      if (const Constraint* constraint = suspect.constraint; constraint != nullptr) {
        conflict.members.push_back({constraint->origin.index, model_.NameOf(*constraint)});
      } else {
        conflict.members.push_back(
            {std::nullopt, model_.Label(suspect.clamp.first, suspect.clamp.second)});
      }
    }
  }

  const ConstraintModel& model_;
  Strand& strand_;
  std::vector<Suspect> suspects_;
  std::optional<Conflict> news_;
  Fiber fiber_{[this] { Shrink(); }};  // Last, so that it stops before the rest is destroyed.
};

}  // namespace

Task<> FindConflict(const ConstraintModel& model, Strand& strand) {
  ConflictSearch search(model, strand);
  co_await search.Run();
}

}  // namespace harmonium::constraints
