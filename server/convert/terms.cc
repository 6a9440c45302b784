#include "server/convert/terms.h"

#include <algorithm>

#include "core/base/text.h"

namespace harmonium::convert {
namespace {

using constraints::Term;

std::string_view Trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace

TermReader::TermReader(const constraints::Variables& variables, Checkpoint& checkpoint)
    : variables_(variables), checkpoint_(checkpoint) {}

// A whole name wins over any reading as a test, so names may hold any character.
absl::StatusOr<Term> TermReader::Parse(std::string_view text) const {
  if (const auto whole = by_name_.find(text); whole != by_name_.end()) return Term{whole->second};
  if (const auto rest = by_name_.find(Trimmed(text.substr(std::min<size_t>(1, text.size()))));
      text.starts_with('!') && rest != by_name_.end()) {
    if (variables_[rest->second].boolean()) return Term{rest->second, Term::kIs, 0};
    return Invalid(variables_.Describe(rest->second), " is not Boolean, so it can't be negated");
  }
  constexpr int kMostSigns = 8;
  size_t sign = text.find('=', 1);
  for (int tries = 0; tries < kMostSigns && sign != std::string_view::npos; ++tries) {
    const bool negated = text[sign - 1] == '!' && !by_name_.contains(text.substr(0, sign));
    const auto named = by_name_.find(Trimmed(text.substr(0, negated ? sign - 1 : sign)));
    if (named != by_name_.end()) {
      absl::StatusOr<int32_t> value = variables_.Parse(named->second, text.substr(sign + 1));
      if (!value.ok()) value = variables_.Parse(named->second, Trimmed(text.substr(sign + 1)));
      RETURN_IF_ERROR(value.status());
      return Term{named->second, negated ? Term::kIsNot : Term::kIs, *value};
    }
    sign = text.find('=', sign + 1);
  }
  return Invalid(Quoted(text), " is not a variable, nor a test of one");
}

absl::StatusOr<std::vector<Term>> TermReader::Unpack(const v1::PackedTerms& packed) {
  const int count = packed.variables_size();
  const bool has_values = !packed.values().empty() || !packed.tests().empty();
  if (has_values && packed.values_size() != count) {
    return Invalid("values: has ", packed.values_size(), " entries, but variables has ", count);
  }
  if (!packed.tests().empty() && packed.tests_size() != count) {
    return Invalid("tests: has ", packed.tests_size(), " entries, but variables has ", count);
  }
  std::vector<Term> terms(count);
  for (int k = 0; k < count; ++k) {
    RETURN_IF_ERROR(checkpoint_.Pass(10));
    Term& term = terms[k];
    term.variable = packed.variables(k);
    if (term.variable >= variables_.size()) {
      return Invalid("variables[", k, "]: ", term.variable,
                     " is not below the number of variables, ", variables_.size());
    }
    const auto test = packed.tests().empty() ? v1::PackedTerms::TEST_EQUAL : packed.tests(k);
    if (!v1::PackedTerms::Test_IsValid(test)) return Invalid("tests[", k, "]: is unknown");
    if (!has_values || test == v1::PackedTerms::TEST_UNSPECIFIED) continue;
    term.test = test == v1::PackedTerms::TEST_EQUAL ? Term::kIs : Term::kIsNot;
    const absl::StatusOr<int32_t> value = variables_.FromNumber(term.variable, packed.values(k));
    if (!value.ok()) return Invalid("values[", k, "]: ", value.status().message());
    term.value = *value;
  }
  return terms;
}

absl::StatusOr<std::vector<Term>> TermReader::Terms(const Texts& texts,
                                                    const v1::PackedTerms& packed,
                                                    const char* texts_name,
                                                    const char* packed_name) {
  if (texts.empty()) {
    absl::StatusOr<std::vector<Term>> terms = Unpack(packed);
    return terms.ok() ? std::move(terms) : Prefixed(absl::StrCat(packed_name, "."), terms.status());
  }
  if (packed.ByteSizeLong() > 0) return Invalid(packed_name, ": can't be given with ", texts_name);
  for (auto k = static_cast<uint32_t>(by_name_.size()); k < variables_.names().size(); ++k) {
    RETURN_IF_ERROR(checkpoint_.Pass(100));
    by_name_.emplace(variables_.names()[k], k);
  }
  std::vector<Term> terms(texts.size());
  for (int k = 0; k < texts.size(); ++k) {
    RETURN_IF_ERROR(checkpoint_.Pass(100));
    const absl::StatusOr<Term> term = Parse(texts[k]);
    if (!term.ok()) return Invalid(texts_name, "[", k, "]: ", term.status().message());
    terms[k] = *term;
  }
  return terms;
}

absl::StatusOr<std::vector<Term>> TermReader::Settings(const Texts& texts,
                                                       const v1::PackedTerms& packed,
                                                       const char* texts_name,
                                                       const char* packed_name) {
  ASSIGN_OR_RETURN(std::vector<Term> terms, Terms(texts, packed, texts_name, packed_name));
  for (size_t k = 0; k < terms.size(); ++k) {
    Term& term = terms[k];
    if (term.test == Term::kIs) continue;
    if (!variables_[term.variable].boolean())
      return Invalid(texts_name, "[", k, "]: must be NAME=VALUE");
    term = {term.variable, Term::kIs, term.test == Term::kItself ? 1 : 1 - term.value};
  }
  return terms;
}

absl::StatusOr<std::vector<int32_t>> TermReader::Tuples(const v1::ValueList& list,
                                                        std::span<const Term> columns) {
  const bool as_text = !list.labels().empty();
  const char* field = as_text ? "labels" : "numbers";
  if (as_text && !list.numbers().empty()) return Invalid("labels: can't be given with numbers");
  std::vector<int32_t> values(as_text ? list.labels_size() : list.numbers_size());
  if (values.size() % columns.size() != 0) {
    return Invalid(field, ": has ", values.size(), " entries, which is not a multiple of ",
                   columns.size());
  }
  for (int k = 0; k < std::ssize(values); ++k) {
    RETURN_IF_ERROR(checkpoint_.Pass(as_text ? 60 : 10));
    const uint32_t variable = columns[k % columns.size()].variable;
    const absl::StatusOr<int32_t> value = as_text
                                              ? variables_.Parse(variable, list.labels(k))
                                              : variables_.FromNumber(variable, list.numbers(k));
    if (!value.ok()) return Invalid(field, "[", k, "]: ", value.status().message());
    values[k] = *value;
  }
  return values;
}

}  // namespace harmonium::convert
