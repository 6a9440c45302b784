// toulbar2's format for cost function networks. A cost at or past the header's bound is forbidden.

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/constraints/model/kinds/all_different.h"
#include "core/constraints/model/kinds/comparison.h"
#include "core/constraints/model/kinds/table.h"
#include "core/constraints/portfolio/solvable.h"
#include "core/formats/lines.h"
#include "core/formats/readers.h"

namespace harmonium::formats {
namespace {

using constraints::kHard;
using constraints::Term;

class WcspReader {
 public:
  WcspReader(std::string_view text, Checkpoint& checkpoint)
      : lines_(text, "#", checkpoint), spec_(false, checkpoint) {}

  ModelOrError Run() {
    RETURN_IF_ERROR(lines_.ExpectWord("the problem's name"));
    lines_.Word();
    ASSIGN_OR_RETURN(const int64_t size,
                     lines_.NextInteger("the variable count", 0, constraints::kMostVariables));
    RETURN_IF_ERROR(
        lines_.NextInteger("the largest domain size", 0, constraints::kLargestInteger).status());
    ASSIGN_OR_RETURN(const int64_t count,
                     lines_.NextInteger("the function count", 0, constraints::kMostTerms));
    RETURN_IF_ERROR(lines_.ExpectWord("the upper bound"));
    ASSIGN_OR_RETURN(bound_, lines_.Unsigned("the upper bound"));
    spec_.LimitCost(static_cast<double>(bound_));
    constraints::Variables& variables = spec_.variables();
    for (int64_t k = 0; k < size; ++k) {
      ASSIGN_OR_RETURN(const int64_t values,
                       lines_.NextInteger("a domain size", 1, constraints::kLargestInteger));
      RETURN_IF_ERROR(variables.Add(*variables.Range(0, values - 1), 1));
    }
    for (; origin_.index < count; ++origin_.index) RETURN_IF_ERROR(ReadFunction());
    if (lines_.SeekWord()) {
      return lines_.Error("there is more than the ", count, " functions that the header declares");
    }
    RETURN_IF_ERROR(lines_.status());
    return constraints::Solvable(std::move(spec_));
  }

 private:
  struct Costs {
    Values tuples;
    std::vector<double> costs;  // kHard where forbidden.
    double otherwise = 0;
  };

  absl::StatusOr<double> NextCost(const char* what) {
    RETURN_IF_ERROR(lines_.ExpectWord(what));
    ASSIGN_OR_RETURN(const uint64_t cost, lines_.Unsigned(what));
    return cost >= bound_ ? kHard : static_cast<double>(cost);
  }

  // A negative arity offers the function's table for sharing, and a negative tuple count takes one.
  absl::Status ReadFunction() {
    const auto size = static_cast<int64_t>(spec_.variables().size());
    ASSIGN_OR_RETURN(const int64_t arity, lines_.NextInteger("a function's arity", -size, size));
    origin_.line = static_cast<uint32_t>(lines_.line());
    scope_.resize(std::abs(arity));
    for (Term& term : scope_) {
      ASSIGN_OR_RETURN(term.variable, lines_.NextInteger("a function's variable", 0, size - 1));
    }
    RETURN_IF_ERROR(lines_.ExpectWord("the default cost"));
    if (lines_.Take("-1")) return ReadGlobal();
    Costs costs;
    ASSIGN_OR_RETURN(costs.otherwise, NextCost("the default cost"));
    ASSIGN_OR_RETURN(const int64_t rows, lines_.NextInteger("the tuple count", -std::ssize(shared_),
                                                            constraints::kMostTerms));
    if (rows < 0) return AddShared(shared_[-rows - 1]);
    for (int64_t row = 0; row < rows; ++row) {
      for (const Term& term : scope_) {
        ASSIGN_OR_RETURN(
            costs.tuples.emplace_back(),
            lines_.NextInteger("a tuple's value", 0, spec_.variables()[term.variable].last));
      }
      ASSIGN_OR_RETURN(costs.costs.emplace_back(), NextCost("a tuple's cost"));
    }
    if (arity < 0) shared_.push_back(costs);
    return AddTables(costs);
  }

  absl::Status AddShared(const Costs& costs) {
    constexpr size_t kMostCopied = size_t{1} << 26;
    copied_ += costs.tuples.size();
    if (copied_ > kMostCopied) {
      return lines_.Error("shared tables pass the limit of ", kMostCopied,
                          " values in all their uses");
    }
    bool fits = costs.tuples.size() == costs.costs.size() * scope_.size();
    for (size_t k = 0; fits && k < costs.tuples.size(); ++k) {
      fits = spec_.variables()[scope_[k % scope_.size()].variable].Holds(costs.tuples[k]);
    }
    return fits ? AddTables(costs) : lines_.Error("the shared table doesn't fit these variables");
  }

  // One table of what is forbidden and one of costs, where each says anything.
  absl::Status AddTables(const Costs& costs) {
    for (const bool hard : {true, false}) {
      const auto part = [&](double cost) { return cost == kHard ? hard : (hard ? 0 : cost); };
      std::vector<double> amounts(costs.costs.size());
      std::ranges::transform(costs.costs, amounts.begin(), part);
      if (part(costs.otherwise) == 0 && std::ranges::count(amounts, 0) == std::ssize(amounts))
        continue;
      constraints::Rule* table =
          spec_.Make<constraints::Table>(costs.tuples, std::move(amounts), part(costs.otherwise));
      RETURN_IF_ERROR(lines_.Located(spec_.Add(table, scope_, hard ? kHard : 1, origin_)));
    }
    return absl::OkStatus();
  }

  absl::Status ReadGlobal() {
    RETURN_IF_ERROR(lines_.ExpectWord("the function's name"));
    if (!lines_.Take("salldiff")) {
      return lines_.Error("the global function ", Quoted(lines_.Word()),
                          " is not supported; salldiff is");
    }
    RETURN_IF_ERROR(lines_.ExpectWord("salldiff's measure"));
    const bool by_variable = lines_.Take("var");
    if (!by_variable && !lines_.Take("dec") && !lines_.Take("decbi")) {
      return lines_.Error("salldiff's measure must be var, dec or decbi");
    }
    ASSIGN_OR_RETURN(const double cost, NextCost("salldiff's cost"));
    if (by_variable || cost == kHard) {
      return lines_.Located(
          spec_.Add(spec_.Make<constraints::AllDifferent>(), scope_, cost, origin_));
    }
    constraints::Rule* differ = spec_.Make<constraints::Comparison>(false);
    for (size_t i = 0; i < scope_.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        RETURN_IF_ERROR(
            lines_.Located(spec_.Add(differ, std::array{scope_[j], scope_[i]}, cost, origin_)));
      }
    }
    return absl::OkStatus();
  }

  Lines lines_;
  constraints::Spec spec_;
  uint64_t bound_ = 0;
  constraints::Origin origin_;
  std::vector<Term> scope_;
  std::vector<Costs> shared_;
  size_t copied_ = 0;
};

}  // namespace

ModelOrError ReadWcsp(std::string_view text, Checkpoint& checkpoint) {
  return WcspReader(text, checkpoint).Run();
}

}  // namespace harmonium::formats
