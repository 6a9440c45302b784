// The linear format of the pseudo-Boolean competitions.

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "core/base/text.h"
#include "core/constraints/model/kinds/linear.h"
#include "core/constraints/model/kinds/linear_cost.h"
#include "core/constraints/portfolio/solvable.h"
#include "core/formats/lines.h"
#include "core/formats/readers.h"

namespace harmonium::formats {
namespace {

using constraints::Term;

// The bytes that relations are made of.
constexpr std::string_view kRelations = "<>=≤≥";
constexpr std::string_view kSumEnds = ";<>=≤≥";

class OpbReader {
 public:
  OpbReader(std::string_view text, Checkpoint& checkpoint)
      : lines_(text, "*", checkpoint), checkpoint_(checkpoint) {
    Lines first(text, "", checkpoint);
    if (!first.Next() || !first.PeekRest().starts_with('*')) return;
    header_ = first.PeekRest();
  }

  ModelOrError Run() {
    ASSIGN_OR_RETURN(const int64_t variable_count,
                     Declared("#variable=", constraints::kMostVariables));
    ASSIGN_OR_RETURN(const int64_t declared, Declared("#constraint=", constraints::kMostTerms));
    Advance();
    const std::string sense = absl::AsciiStrToLower(std::string(token_));
    constraints::Spec spec(sense == "max:", checkpoint_);
    if (sense == "min:" || sense == "max:") {
      Advance();
      RETURN_IF_ERROR(ReadSum(spec));
      RETURN_IF_ERROR(lines_.Located(spec.AddToObjective(
          spec.Make<constraints::LinearCost>(std::move(coefficients_)), terms_)));
      RETURN_IF_ERROR(ExpectSemicolon());
    }
    uint32_t count = 0;
    while (!token_.empty()) RETURN_IF_ERROR(ReadConstraint(spec, count++));
    RETURN_IF_ERROR(lines_.status());
    if (count < declared) {
      return lines_.Error("the file ends after ", count, " constraints, but the header declares ",
                          declared);
    }
    if (header_.empty() && sense.empty()) return Invalid("the file is empty");
    RETURN_IF_ERROR(Grow(spec, variable_count));
    return constraints::Solvable(std::move(spec));
  }

 private:
  // A count in the comment on the first line, or 0.
  absl::StatusOr<int64_t> Declared(const std::string& key, int64_t most) const {
    const size_t at = header_.find(key);
    if (at == std::string_view::npos) return 0;
    Checkpoint none;
    Lines rest(header_.substr(at + key.size()), "", none);
    rest.Next();
    return rest.Integer(key, 0, most);
  }

  // Relations, colons and semicolons need no spaces around them.
  void Advance() {
    if (word_.empty() && lines_.SeekWord()) word_ = lines_.Word();
    size_t length = std::min(word_.find_first_of(kSumEnds), word_.size());
    if (length == 0) length = word_.starts_with(';') ? 1 : word_.find_first_not_of(kRelations);
    token_ = word_.substr(0, std::min(length, std::min(word_.find(':'), word_.size()) + 1));
    word_.remove_prefix(token_.size());
  }

  bool AtLiteral() const {
    return !token_.empty() && (token_.front() == '~' || absl::ascii_isalpha(token_.front()));
  }

  absl::StatusOr<double> ReadNumber(const char* what) {
    RETURN_IF_ERROR(lines_.status());
    if (token_.empty()) return lines_.Error("the file ends where ", what, " should be");
    if (token_ == "soft:" || token_.starts_with('[')) {
      return lines_.Error("soft constraints (the WBO format) are not supported");
    }
    absl::StatusOr<double> number = ParseNumber(token_);
    if (!number.ok()) return lines_.Error("expected ", what, ": ", number.status().message());
    Advance();
    return number;
  }

  absl::Status ReadSum(constraints::Spec& spec) {
    terms_.clear();
    coefficients_.clear();
    while (token_.find_first_of(kSumEnds) != 0) {
      ASSIGN_OR_RETURN(coefficients_.emplace_back(), ReadNumber("a coefficient"));
      const bool negated = token_.starts_with('~');
      const std::string name(token_.substr(negated ? 1 : 0));
      uint32_t number = 0;
      if (name.empty() || absl::ascii_tolower(name[0]) != 'x' ||
          !absl::SimpleAtoi(name.substr(1), &number) || number == 0) {
        return lines_.Error("expected a variable such as x1, but found ", Quoted(token_));
      }
      RETURN_IF_ERROR(lines_.Located(Grow(spec, number)));
      terms_.push_back({number - 1, Term::kIs, negated ? 0 : 1});
      Advance();
      if (AtLiteral()) return lines_.Error("products of variables are not supported");
    }
    return absl::OkStatus();
  }

  absl::StatusOr<constraints::Interval> ReadBounds() {
    const std::string_view relation = token_;
    const bool at_least = relation == ">=" || relation == "≥" || relation == ">";
    const bool at_most = relation == "<=" || relation == "≤" || relation == "<";
    if (!at_least && !at_most && relation != "=" && relation != "==")
      return lines_.Error("expected >=, >, <=, < or =, but found ", Quoted(relation));
    Advance();
    ASSIGN_OR_RETURN(double bound, ReadNumber("the bound"));
    if (relation == ">" || relation == "<") {
      if (!std::ranges::all_of(coefficients_, constraints::IsWhole))
        return lines_.Error(Quoted(relation), " needs whole coefficients");
      bound = at_least ? std::floor(bound) + 1 : std::ceil(bound) - 1;
    }
    return constraints::Interval{at_most ? -kInfinity : bound, at_least ? kInfinity : bound};
  }

  absl::Status ReadConstraint(constraints::Spec& spec, uint32_t index) {
    const auto line = static_cast<uint32_t>(lines_.line());
    RETURN_IF_ERROR(ReadSum(spec));
    ASSIGN_OR_RETURN(const constraints::Interval bounds, ReadBounds());
    constraints::Rule* rule =
        spec.Make<constraints::Linear>(std::move(coefficients_), bounds.least, bounds.most);
    RETURN_IF_ERROR(lines_.Located(spec.Add(rule, terms_, constraints::kHard, {index, line})));
    return ExpectSemicolon();
  }

  absl::Status ExpectSemicolon() {
    RETURN_IF_ERROR(lines_.status());
    if (token_ != ";") return lines_.Error("expected \";\" before ", Quoted(token_));
    Advance();
    return absl::OkStatus();
  }

  static absl::Status Grow(constraints::Spec& spec, size_t count) {
    constraints::Variables& variables = spec.variables();
    if (count <= variables.size()) return absl::OkStatus();
    return variables.Add(*variables.Range(0, 1), count - variables.size());
  }

  Lines lines_;
  Checkpoint& checkpoint_;
  std::string_view header_;
  std::string_view word_;  // What is left of it after the token.
  std::string_view token_;
  std::vector<Term> terms_;
  std::vector<double> coefficients_;
};

}  // namespace

ModelOrError ReadOpb(std::string_view text, Checkpoint& checkpoint) {
  return OpbReader(text, checkpoint).Run();
}

}  // namespace harmonium::formats
