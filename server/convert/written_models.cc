#include "server/convert/written_models.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/base/text.h"
#include "core/completion/written/factor_model.h"
#include "core/completion/written/pattern_model.h"
#include "core/completion/written/trace_model.h"

namespace harmonium::convert {
namespace {

using completion::Features;
using completion::Trace;
using Names = google::protobuf::RepeatedPtrField<std::string>;

absl::StatusOr<Features> ToFeatures(const google::protobuf::RepeatedPtrField<v1::Feature>& protos,
                                    Checkpoint& checkpoint) {
  std::vector<completion::Feature> features;
  for (const v1::Feature& proto : protos)
    features.push_back({proto.name(), {proto.values().begin(), proto.values().end()}});
  return Features::Create(std::move(features), checkpoint);
}

absl::StatusOr<completion::Scope> ToScope(const Features& features, const Names& names) {
  completion::Scope scope;
  for (const std::string& name : names) {
    ASSIGN_OR_RETURN(scope.emplace_back(), features.IndexOf(name));
  }
  RETURN_IF_ERROR(completion::CheckScope(features, scope));
  return scope;
}

template <typename Proto>
absl::StatusOr<double> StrengthOf(const Proto& proto) {
  if (!proto.has_strength()) return 1;
  if (proto.strength() > 1e-30 && proto.strength() < 1e30) return proto.strength();
  return Invalid("strength: must be between 1e-30 and 1e30");
}

absl::Status AddValue(const Features& features, uint32_t feature, const std::string& value,
                      Trace& trace) {
  trace.features.push_back(feature);
  ASSIGN_OR_RETURN(trace.values.emplace_back(), features.ValueOf(feature, value));
  return absl::OkStatus();
}

absl::Status AddTrace(const Features& features, const v1::WrittenTraces::Trace& proto,
                      Trace& trace) {
  ASSIGN_OR_RETURN(trace.strength, StrengthOf(proto));
  if (proto.values().empty()) return Invalid("values: is missing");
  std::map<uint32_t, const std::string*> in_order;
  for (const auto& [name, value] : proto.values()) {
    ASSIGN_OR_RETURN(const uint32_t feature, Prefixed("values: ", features.IndexOf(name)));
    in_order[feature] = &value;
  }
  for (const auto& [feature, value] : in_order)
    RETURN_IF_ERROR(Prefixed("values: ", AddValue(features, feature, *value, trace)));
  return absl::OkStatus();
}

absl::Status CheckWidth(const v1::Table& table, int row) {
  if (table.rows(row).cells_size() == table.columns_size()) return absl::OkStatus();
  return Invalid("has ", table.rows(row).cells_size(), " cells under ", table.columns_size(),
                 " columns");
}

// Adds every combination that a row allows, where kMissing allows any value.
absl::Status Expand(const Features& features, const completion::Scope& scope, const Values& row,
                    std::set<Values>& allowed, Checkpoint& checkpoint) {
  Values combination = row;
  std::ranges::replace(combination, completion::kMissing, 0);
  for (size_t c = 0; c < row.size();) {
    RETURN_IF_ERROR(checkpoint.Pass(200));
    allowed.insert(combination);
    if (allowed.size() * row.size() > (size_t{1} << 21))
      return Invalid("the rule's combinations pass the limit of 2^21 values");
    for (c = 0; c < row.size(); ++c) {
      if (row[c] != completion::kMissing) continue;
      if (std::cmp_less(++combination[c], features.sizes()[scope[c]])) break;
      combination[c] = 0;
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Values> ToRow(const Features& features, const completion::Scope& scope,
                             const v1::Table& table, int r) {
  RETURN_IF_ERROR(CheckWidth(table, r));
  Values row(scope.size(), completion::kMissing);
  for (int c = 0; c < table.columns_size(); ++c) {
    if (table.rows(r).cells(c).empty()) continue;
    ASSIGN_OR_RETURN(row[c], features.ValueOf(scope[c], table.rows(r).cells(c)));
  }
  return row;
}

// A combination is one trace, however many rows allow it.
absl::Status AddRule(const Features& features, const v1::WrittenTraces::Rule& rule,
                     const std::string& name, std::vector<Trace>& traces, Checkpoint& checkpoint) {
  ASSIGN_OR_RETURN(const double strength, StrengthOf(rule));
  const v1::Table& table = rule.allowed();
  ASSIGN_OR_RETURN(const completion::Scope scope,
                   Prefixed("allowed.columns: ", ToScope(features, table.columns())));
  if (scope.empty()) return Invalid("allowed.columns: is missing");
  std::set<Values> allowed;
  for (int r = 0; r < table.rows_size(); ++r) {
    const absl::StatusOr<Values> row = ToRow(features, scope, table, r);
    const absl::Status status =
        row.ok() ? Expand(features, scope, *row, allowed, checkpoint) : row.status();
    if (!status.ok()) return Prefixed(absl::StrCat("allowed.rows[", r, "]: "), status);
  }
  RETURN_IF_ERROR(checkpoint.Reserve((traces.size() + allowed.size()) *
                                     (300.0 + name.size() + 8.0 * scope.size())));
  for (const Values& combination : allowed) {
    Trace& trace = traces.emplace_back();
    trace.name = name;
    trace.features = scope;
    trace.values.assign(combination.begin(), combination.end());
    trace.strength = strength;
  }
  return absl::OkStatus();
}

}  // namespace

completion::CompletionModelOrError ToCompletionModel(const v1::WrittenTraces& proto,
                                                     Checkpoint& checkpoint) {
  ASSIGN_OR_RETURN(Features features, ToFeatures(proto.features(), checkpoint));
  completion::TraceModel::Spec spec{.temperature = proto.temperature(),
                                    .matches_minus_mismatches = proto.matches_minus_mismatches()};
  if (proto.has_kappa()) spec.kappa = proto.kappa();
  for (int t = 0; t < proto.traces_size(); ++t) {
    RETURN_IF_ERROR(checkpoint.Pass(200.0 * proto.traces(t).values_size()));
    const std::string path = absl::StrCat("traces[", t, "]");
    Trace& trace = spec.traces.emplace_back();
    trace.name = proto.traces(t).name().empty() ? path : proto.traces(t).name();
    RETURN_IF_ERROR(Prefixed(path + ".", AddTrace(features, proto.traces(t), trace)));
  }
  for (int r = 0; r < proto.rules_size(); ++r) {
    const std::string path = absl::StrCat("rules[", r, "]");
    const v1::WrittenTraces::Rule& rule = proto.rules(r);

    RETURN_IF_ERROR(
        Prefixed(path + ".", AddRule(features, rule, rule.name().empty() ? path : rule.name(),
                                     spec.traces, checkpoint)));
  }
  return completion::TraceModel::Create(std::move(features), std::move(spec), checkpoint);
}

completion::CompletionModelOrError ToCompletionModel(const v1::FactorTables& proto,
                                                     Checkpoint& checkpoint) {
  ASSIGN_OR_RETURN(Features features, ToFeatures(proto.features(), checkpoint));
  auto model = std::make_shared<completion::FactorModel>(std::move(features));
  for (int f = 0; f < proto.factors_size(); ++f) {
    const v1::FactorTables::Factor& factor = proto.factors(f);
    const std::string path = absl::StrCat("factors[", f, "].");
    ASSIGN_OR_RETURN(completion::Scope scope,
                     Prefixed(path + "features: ", ToScope(model->features(), factor.features())));
    RETURN_IF_ERROR(Prefixed(
        path, model->Add(factor.name(), std::move(scope),
                         {factor.weights().data(), static_cast<size_t>(factor.weights_size())},
                         checkpoint)));
  }
  return model;
}

completion::CompletionModelOrError ToCompletionModel(const v1::Patterns& proto,
                                                     Checkpoint& checkpoint) {
  const v1::Table& table = proto.patterns();
  if (proto.values_size() != 2)
    return Invalid("values: must list the two values that features take");
  if (proto.names_size() != 0 && proto.names_size() != table.rows_size()) {
    return Invalid("names: has ", proto.names_size(), " entries for ", table.rows_size(),
                   " patterns");
  }
  if (table.columns().empty()) return Invalid("patterns.columns: is missing");
  std::vector<completion::Feature> named;
  for (const std::string& column : table.columns())
    named.push_back({column, {proto.values(0), proto.values(1)}});
  ASSIGN_OR_RETURN(Features features, Prefixed("patterns.columns: as ",
                                               Features::Create(std::move(named), checkpoint)));
  completion::PatternModel::Spec spec{.hebbian = proto.hebbian(), .noisy = proto.noisy()};
  for (int r = 0; r < table.rows_size(); ++r) {
    RETURN_IF_ERROR(checkpoint.Pass(50.0 * table.columns_size()));
    const std::string path = absl::StrCat("patterns.rows[", r, "]: ");
    RETURN_IF_ERROR(Prefixed(path, CheckWidth(table, r)));
    Values& pattern = spec.patterns.emplace_back();
    for (int c = 0; c < table.columns_size(); ++c) {
      const absl::StatusOr<int32_t> value = features.ValueOf(c, table.rows(r).cells(c));
      if (!value.ok()) return Prefixed(path, value.status());
      pattern.push_back(*value);
    }
    spec.names.push_back(proto.names().empty() ? absl::StrCat("pattern ", r) : proto.names(r));
  }
  return completion::PatternModel::Create(std::move(features), std::move(spec), checkpoint);
}

}  // namespace harmonium::convert
