#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/anneal/options.h"
#include "core/anneal/solution.h"
#include "core/base/pace.h"

namespace harmonium {

class Search;

// A constraint that a solution breaks.
struct Breach {
  std::optional<uint32_t> index;  // Among the caller's constraints.
  std::string name;
  bool hard = false;
  double amount = 0;
  double cost = 0;
};

struct Breaches {
  static constexpr size_t kMostListed = 10'000;

  std::vector<Breach> listed;  // The hard ones first; perhaps not all.
  uint64_t count = 0;
};

// Rules of the caller's that can't all hold.
struct Conflict {
  struct Member {
    std::optional<uint32_t> index;  // Among the caller's constraints. A clamp has none.
    std::string name;
  };

  std::vector<Member> members;
  bool minimal = false;  // It is proved that without any one of them, the rest can hold.
};

// What a problem's objective is called, and its unit where that is known. Both are literals.
struct Objective {
  std::string_view name = "objective";
  std::string_view unit;
};

// A problem of any family. It is immutable, valid by construction, and safe to share.
class Model {
 public:
  virtual ~Model() = default;

  virtual std::string_view family() const = 0;
  virtual size_t size() const = 0;  // How many values a solution has.
  virtual bool maximizes() const { return false; }
  virtual Objective objective() const { return {}; }

  // The plain score in the caller's own numbers, sharing no shortcut with any search.
  virtual Score Evaluate(const Values& values) const = 0;
  virtual Ticks evaluation_cost() const = 0;

  // For families whose solutions can break constraints.
  virtual Breaches ListBreaches(const Values& /*values*/) const { return {}; }
  virtual Ticks listing_cost() const { return 0; }

  // Refuses a warm start that doesn't fit the problem. A complete one can then be evaluated.
  virtual absl::Status CheckStart(const Values& values) const = 0;
  virtual bool IsComplete(const Values& start) const { return start.size() == size(); }

  // Picks one spelling where several mean the same solution, such as a cut's two sides.
  virtual void Normalize(Values& /*values*/) const {}

  // The solution in the caller's names, or nothing where there are none.
  virtual std::vector<std::string> Labels(const Values& values) const = 0;

  // No solution's labels are longer, all together. Zero where there are none.
  virtual size_t label_bytes() const = 0;

  // Does no heavy work. The model and the options must outlive the search.
  virtual absl::StatusOr<std::unique_ptr<Search>> NewSearch(const RunOptions& options) const = 0;

  // Turns an energy into an objective, or back. Adding zero keeps −0 out of results.
  double Signed(double value) const { return (maximizes() ? -value : value) + 0.0; }
};

}  // namespace harmonium
