#include "core/formats/completion/uai.h"

#include <cmath>
#include <utility>

#include "absl/strings/numbers.h"
#include "core/completion/search/problem.h"
#include "core/completion/written/factor_model.h"
#include "core/formats/lines.h"
#include "core/formats/readers.h"

namespace harmonium::formats {
namespace {

// Each counted thing takes at least two bytes, so a false count is refused before it is believed.
absl::StatusOr<int64_t> NextCount(Lines& lines, const char* what, size_t most) {
  ASSIGN_OR_RETURN(const int64_t count, lines.NextInteger(what, 0, most));
  if (static_cast<size_t>(count) <= lines.bytes_left() / 2 + 1) return count;
  return lines.Error(what, " is ", count, ", which is more than the file holds");
}

absl::StatusOr<completion::Features> ReadVariables(Lines& lines, Checkpoint& checkpoint) {
  ASSIGN_OR_RETURN(const int64_t count,
                   NextCount(lines, "the number of variables", completion::kMostFeatures));
  std::vector<completion::Feature> features(count);
  size_t total = 0;
  for (int64_t v = 0; v < count; ++v) {
    ASSIGN_OR_RETURN(const int64_t size, lines.NextInteger("a variable's size", 1, 1 << 16));
    total += size;
    if (total > completion::kMostValues)
      return lines.Error("the variables pass the limit of ", completion::kMostValues, " values");
    features[v].name = absl::StrCat(v);
    for (int64_t value = 0; value < size; ++value)
      features[v].values.push_back(absl::StrCat(value));
  }
  return completion::Features::Create(std::move(features), checkpoint);
}

// Weights are only compared, so any size will do, and one too small for a double is zero.
absl::StatusOr<double> NextWeight(Lines& lines) {
  RETURN_IF_ERROR(lines.ExpectWord("a weight"));
  const std::string_view word = lines.Word();
  double weight = 0;
  if (!absl::SimpleAtod({word.data(), word.size()}, &weight) || !std::isfinite(weight))
    return lines.Error("a weight ", ParseNumber(word).status().message());
  if (weight < 0) return lines.Error("a weight is negative");
  return weight;
}

}  // namespace

completion::CompletionModelOrError ReadUaiNetwork(std::string_view bytes, Checkpoint& checkpoint) {
  ASSIGN_OR_RETURN(const std::string_view text, PlainText(bytes));
  Lines lines(text, "", checkpoint);
  lines.AllowRemarks('#');
  RETURN_IF_ERROR(lines.ExpectWord("MARKOV or BAYES"));
  if (!lines.Take("markov") && !lines.Take("bayes"))
    return lines.Error("a network starts with MARKOV or BAYES");
  ASSIGN_OR_RETURN(completion::Features features, ReadVariables(lines, checkpoint));
  const auto last = static_cast<int64_t>(features.size()) - 1;
  ASSIGN_OR_RETURN(const int64_t count, NextCount(lines, "the number of factors", 1 << 22));
  std::vector<completion::Scope> scopes(count);
  for (completion::Scope& scope : scopes) {
    ASSIGN_OR_RETURN(const int64_t size,
                     NextCount(lines, "a factor's number of variables", last + 1));
    while (std::cmp_less(scope.size(), size)) {
      ASSIGN_OR_RETURN(scope.emplace_back(), lines.NextInteger("a variable", 0, last));
    }
    RETURN_IF_ERROR(lines.Located(completion::CheckScope(features, scope)));
  }
  auto model = std::make_shared<completion::FactorModel>(std::move(features));
  std::vector<double> weights;
  for (completion::Scope& scope : scopes) {
    ASSIGN_OR_RETURN(const int64_t size,
                     NextCount(lines, "a table's size", completion::kMostTableEntries));
    weights.resize(size);
    for (double& weight : weights) {
      ASSIGN_OR_RETURN(weight, NextWeight(lines));
    }
    RETURN_IF_ERROR(lines.Located(model->Add("", std::move(scope), weights, checkpoint)));
  }
  if (lines.SeekWord()) RETURN_IF_ERROR(lines.ExpectLineEnd());
  RETURN_IF_ERROR(lines.status());
  return model;
}

ModelOrError ReadUai(std::string_view text, Checkpoint& checkpoint) {
  ASSIGN_OR_RETURN(const auto network, ReadUaiNetwork(text, checkpoint));
  return std::make_shared<completion::CompletionProblem>(
      network, Values(network->features().size(), completion::kMissing));
}

}  // namespace harmonium::formats
