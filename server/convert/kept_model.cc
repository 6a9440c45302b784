#include "server/convert/kept_model.h"

#include <algorithm>
#include <utility>

#include "core/completion/learned/model.h"
#include "core/completion/model/kernels.h"
#include "harmonium/store/v1/model.pb.h"
#include "server/convert/completion_model.h"
#include "server/convert/wire.h"

namespace harmonium::convert {
namespace {

namespace kept = store::v1;

template <typename Field, typename Range>
void Put(Field* field, const Range& range) {
  field->Add(range.begin(), range.end());
}

template <typename T, typename Field>
std::vector<T> Take(const Field& field) {
  return {field.begin(), field.end()};
}

void Write(const completion::Learned& learned, kept::Learned& proto) {
  for (size_t f = 0; f < learned.features.size(); ++f) {
    const completion::Feature& feature = learned.features[f];
    kept::Learned::Column& column = *proto.add_columns();
    column.mutable_feature()->set_name(feature.name);
    Put(column.mutable_feature()->mutable_values(), feature.values);
    Put(column.mutable_shares(),
        std::span(&learned.items.shares[learned.items.starts[f]], feature.values.size()));
    for (const auto [low, median, high] : feature.bins)
      Put(column.mutable_bins(), std::array{low, median, high});
  }
  for (const auto& [traces, weights] : learned.prototypes) {
    kept::Learned::Prototypes& member = *proto.add_prototypes();
    Put(member.mutable_say(), weights);
    member.set_sharpness(traces.sharpness);
    Put(member.mutable_prior(), traces.prior);
    Put(member.mutable_logs(), traces.logs);
  }
  for (const auto& [traces, weights] : learned.neighbours) {
    kept::Learned::Neighbours& member = *proto.add_neighbours();
    Put(member.mutable_say(), weights);
    member.set_sharpness(traces.sharpness);
    Put(member.mutable_cells(), traces.cells);
    Put(member.mutable_numbers(), traces.numbers);
  }
  for (const auto& [traces, weights] : learned.pairs) {
    kept::Learned::Pairs& member = *proto.add_pairs();
    Put(member.mutable_say(), weights);
    Put(member.mutable_bias(), traces.bias);
    Put(member.mutable_weights(), traces.weights);
  }
  for (const completion::Dependency& dependency : learned.dependencies) {
    kept::Learned::Dependency& each = *proto.add_dependencies();
    each.set_cause(dependency.cause);
    each.set_effect(dependency.effect);
    each.set_confidence(dependency.confidence);
    Put(each.mutable_effects(), dependency.effects);
  }
  for (const auto& [name, reason] : learned.left_out) {
    v1::ModelSummary::LeftOut& left_out = *proto.add_left_out();
    left_out.set_name(name);
    left_out.set_reason(reason);
  }
}

completion::Learned Read(const kept::Learned& proto) {
  completion::Learned learned;
  for (const kept::Learned::Column& column : proto.columns()) {
    completion::Feature& feature = learned.features.emplace_back(
        completion::Feature{column.feature().name(), Take<std::string>(column.feature().values())});
    for (int k = 0; k + 2 < column.bins_size(); k += 3)
      feature.bins.push_back({column.bins(k), column.bins(k + 1), column.bins(k + 2)});
    learned.items.starts.push_back(learned.items.count() + feature.values.size());
    learned.items.ordered.push_back(!feature.bins.empty());
    learned.items.shares.insert(learned.items.shares.end(), column.shares().begin(),
                                column.shares().end());
  }
  for (const auto& member : proto.prototypes()) {
    learned.prototypes.push_back(
        {{member.sharpness(), Take<float>(member.prior()), Take<float>(member.logs())},
         Take<float>(member.say())});
  }
  for (const auto& member : proto.neighbours()) {
    learned.neighbours.push_back(
        {{member.sharpness(), Take<int16_t>(member.cells()), Take<uint32_t>(member.numbers())},
         Take<float>(member.say())});
  }
  for (const auto& member : proto.pairs()) {
    learned.pairs.push_back(
        {{Take<float>(member.bias()), Take<float>(member.weights())}, Take<float>(member.say())});
  }
  for (const auto& each : proto.dependencies())
    learned.dependencies.push_back(
        {each.cause(), each.effect(), each.confidence(), Take<int16_t>(each.effects())});
  for (const auto& column : proto.left_out())
    learned.left_out.push_back({column.name(), column.reason()});
  return learned;
}

// Whether the arrays have the sizes that answering relies on.
bool IsWhole(const completion::Learned& learned) {
  const completion::Items& items = learned.items;
  const auto all = [&](const auto& members, auto fits) {
    return std::ranges::all_of(members, [&](const auto& member) {
      return member.mixture_weights.size() == items.features() && fits(member.traces);
    });
  };
  const auto prototypes_fit = [&](const completion::Prototypes& traces) {
    return traces.width() > 0 && traces.width() % completion::kGroup == 0 &&
           traces.logs.size() == traces.width() * items.count();
  };
  const auto neighbours_fit = [&](const completion::Neighbours& traces) {
    return traces.size() <= completion::Neighbours::kMostRows &&
           traces.cells.size() == traces.NewScores().size() * items.features();
  };
  const auto pairs_fit = [&](const completion::Pairs& traces) {
    return traces.width() == completion::Padded(items.count()) &&
           traces.weights.size() == traces.width() * traces.width();
  };
  const auto dependency_fits = [&](const completion::Dependency& each) {
    return std::max(each.cause, each.effect) < items.features() &&
           each.effects.size() == items.size(each.cause) &&
           std::ranges::all_of(
               each.effects,
               [&](int16_t v) {
                 return v >= completion::kMissing && std::cmp_less(v, items.size(each.effect));
               });
  };
  return std::ranges::all_of(learned.dependencies, dependency_fits) &&
         items.shares.size() == items.count() && !learned.prototypes.empty() &&
         all(learned.prototypes, prototypes_fit) && all(learned.neighbours, neighbours_fit) &&
         all(learned.pairs, pairs_fit);
}

}  // namespace

std::string ToKeptBytes(const completion::CompletionModel& completion_model,
                        const v1::CompletionModel& given) {
  kept::KeptModel proto;
  if (const auto* model = dynamic_cast<const completion::LearnedModel*>(&completion_model)) {
    Write(model->learned(), *proto.mutable_learned());
  } else {
    *proto.mutable_given() = given;
  }
  return proto.SerializeAsString();
}

completion::CompletionModelOrError FromKeptBytes(std::string_view bytes, Checkpoint& checkpoint) {
  kept::KeptModel proto;
  absl::Status status = Parse(bytes, proto, checkpoint);
  const bool parsed = status.ok();
  if (!parsed && !absl::IsInvalidArgument(status)) return status;
  if (parsed && proto.has_given()) {
    ASSIGN_OR_RETURN(UnlearnedModel unlearned, UnlearnedModel::Read(proto.given(), checkpoint));
    Pace pace;
    return checkpoint.Run(pace, unlearned.Finish(kInfinity, 0, pace));
  }
  completion::Learned learned = Read(proto.learned());
  if (!parsed || !IsWhole(learned)) return absl::DataLossError("the stored model is damaged");
  for (auto& member : learned.prototypes) member.traces.Finish();
  return completion::LearnedModel::Create(std::move(learned), checkpoint);
}

}  // namespace harmonium::convert
