// DIMACS CNF, and weighted CNF both with a header and in the 2022 form that has none.

#include <algorithm>
#include <optional>

#include "absl/strings/numbers.h"
#include "core/base/text.h"
#include "core/constraints/model/kinds/clause.h"
#include "core/constraints/portfolio/solvable.h"
#include "core/formats/lines.h"
#include "core/formats/readers.h"

namespace harmonium::formats {
namespace {

using constraints::kHard;
using constraints::Term;

class ClauseReader {
 public:
  ClauseReader(std::string_view text, bool weighted, Checkpoint& checkpoint)
      : lines_(text, "cC", checkpoint),
        checkpoint_(checkpoint),
        weighted_(weighted),
        spec_(false, checkpoint) {}

  ModelOrError Run() {
    bool more = lines_.Next();
    if (more && lines_.Take("p")) {
      RETURN_IF_ERROR(ReadHeader());
      more = lines_.Next();
    } else if (!weighted_) {
      return lines_.Error("expected the header \"p cnf VARIABLES CLAUSES\"");
    }
    uint32_t count = 0;
    // The SATLIB files end with a "%" and a "0".
    for (; more && !lines_.Take("%"); more = lines_.SeekWord()) {
      if (count == declared_) {
        return lines_.Error("there are more clauses than the ", count, " that the header declares");
      }
      RETURN_IF_ERROR(ReadClause(count++));
    }
    RETURN_IF_ERROR(lines_.status());
    if (declared_ && count < *declared_) {
      return lines_.Error("the file ends after ", count, " clauses, but the header declares ",
                          *declared_);
    }
    if (!declared_ && count == 0) checkpoint_.Note("the file has no clauses");
    RETURN_IF_ERROR(Grow(declared_ ? most_variable_ : 0));
    return constraints::Solvable(std::move(spec_));
  }

 private:
  absl::Status ReadHeader() {
    // The header has the last word on whether there are weights.
    weighted_ = lines_.Take("wcnf");
    if (!weighted_ && !lines_.Take("cnf")) {
      return lines_.Error("the header should start with \"p cnf\" or \"p wcnf\"");
    }
    ASSIGN_OR_RETURN(most_variable_,
                     lines_.Integer("the header's variable count", 0, most_variable_));
    ASSIGN_OR_RETURN(declared_,
                     lines_.Integer("the header's clause count", 0, constraints::kMostTerms));
    if (weighted_ && !lines_.AtLineEnd()) {
      ASSIGN_OR_RETURN(top_, ReadAmount("the header's top weight"));
    }
    return lines_.ExpectLineEnd();
  }

  // Wide enough for 2^64 − 1, which files write for a hard clause, and for fractions.
  absl::StatusOr<long double> ReadAmount(const char* what) {
    const std::string_view word = lines_.Word();
    if (uint64_t whole = 0; absl::SimpleAtoi({word.data(), word.size()}, &whole)) return whole;
    const absl::StatusOr<double> number = ParseNumber(word);
    if (number.ok() && *number >= 0) return *number;
    return lines_.Error(what, " must be a number from 0 to 2^64 − 1, not ", Quoted(word));
  }

  absl::StatusOr<double> ReadWeight() {
    if (!weighted_) return soft_by_default_ ? 1 : kHard;
    if (lines_.Take("h")) return kHard;
    ASSIGN_OR_RETURN(const long double weight, ReadAmount("the weight"));
    return top_ && weight >= *top_ ? kHard : static_cast<double>(weight);
  }

  absl::Status ReadClause(uint32_t index) {
    const auto line = static_cast<uint32_t>(lines_.line());
    ASSIGN_OR_RETURN(const double weight, ReadWeight());
    tests_.clear();
    for (;;) {
      // Over several lines, it is more likely many clauses that have all lost their zeros.
      const bool on_one_line = lines_.line() == line && !tests_.empty();
      if (!lines_.SeekWord() || lines_.AtMark('%')) {
        if (!on_one_line)
          return lines_.Error("the file ends inside a clause; each must end with 0");
        checkpoint_.Note("the last clause has no closing 0, and is taken to end with the file");
        break;
      }
      ASSIGN_OR_RETURN(const int64_t literal,
                       lines_.Integer("a literal", -most_variable_, most_variable_));
      if (literal == 0) break;
      RETURN_IF_ERROR(Grow(std::abs(literal)));
      tests_.push_back(
          {static_cast<uint32_t>(std::abs(literal) - 1), Term::kIs, literal > 0 ? 1 : 0});
    }
    return lines_.Located(spec_.Add(clause_, tests_, weight, {index, line}));
  }

  absl::Status Grow(size_t count) {
    constraints::Variables& variables = spec_.variables();
    return count <= variables.size() ? absl::OkStatus()
                                     : variables.Add(boolean_, count - variables.size());
  }

  Lines lines_;
  Checkpoint& checkpoint_;
  bool weighted_;
  const bool soft_by_default_ = weighted_;  // A plain CNF file read as MaxSAT.
  constraints::Spec spec_;
  const constraints::Domain* boolean_ = *spec_.variables().Range(0, 1);
  constraints::Rule* clause_ = spec_.Make<constraints::Clause>();
  int64_t most_variable_ = constraints::kMostVariables;
  std::optional<uint32_t> declared_;
  std::optional<long double> top_;
  std::vector<Term> tests_;
};

}  // namespace

ModelOrError ReadCnf(std::string_view text, Checkpoint& checkpoint) {
  return ClauseReader(text, /*weighted=*/false, checkpoint).Run();
}

ModelOrError ReadWcnf(std::string_view text, Checkpoint& checkpoint) {
  return ClauseReader(text, /*weighted=*/true, checkpoint).Run();
}

}  // namespace harmonium::formats
