#include "core/completion/model/features.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "core/base/text.h"

namespace harmonium::completion {
namespace {

absl::string_view View(std::string_view text) { return {text.data(), text.size()}; }

std::string Folded(std::string_view name) {
  // Longer numbers are codes, which a double can't tell apart.
  if (double number = 0; name.size() < 16 && absl::SimpleAtod(View(name), &number)) {
    return NumberText(number);
  }
  return absl::AsciiStrToLower(View(name));
}

}  // namespace

double Feature::Quantile(const double* probabilities, double share) const {
  size_t k = 0;
  for (; k + 1 < bins.size() && share > probabilities[k]; ++k) share -= probabilities[k];
  const double place = probabilities[k] > share ? 2 * share / probabilities[k] : 2;
  return place < 1 ? std::lerp(bins[k].low, bins[k].median, place)
                   : std::lerp(bins[k].median, bins[k].high, place - 1);
}

int32_t Feature::BinOf(double number) const {
  int32_t k = 0;
  while (k + 1U < bins.size() && number - bins[k].high > bins[k + 1].low - number) ++k;
  return k;
}

bool NameIndex::Add(std::string_view name) {
  const auto index = static_cast<int32_t>(exact_.size());
  if (!exact_.emplace(name, index).second) return false;
  if (const auto [place, is_new] = folded_.emplace(Folded(name), index); !is_new) {
    place->second = kMissing;
  }
  return true;
}

std::optional<NameIndex::Match> NameIndex::Find(std::string_view name) const {
  if (const auto found = exact_.find(View(name)); found != exact_.end()) {
    return Match{found->second, true};
  }
  const auto found = folded_.find(Folded(name));
  if (found == folded_.end() || found->second == kMissing) return std::nullopt;
  return Match{found->second, false};
}

absl::StatusOr<Features> Features::Create(std::vector<Feature> features, Checkpoint& checkpoint) {
  if (features.size() > kMostFeatures) {
    return Invalid("features: ", features.size(), " pass the limit of ", kMostFeatures);
  }
  Features made;
  size_t total = 0;
  for (size_t f = 0; f < features.size(); ++f) {
    const Feature& feature = features[f];
    if (feature.name.empty()) return Invalid("features[", f, "].name: is missing");
    if (!made.names_.Add(feature.name)) {
      return Invalid("features[", f, "].name: ", Quoted(feature.name), " is repeated");
    }
    if (feature.values.empty()) return Invalid("features[", f, "].values: is missing");
    total += feature.values.size();
    if (total > kMostValues) return Invalid("features: pass the limit of ", kMostValues, " values");
    if (f % 1024 == 1023) RETURN_IF_ERROR(checkpoint.Reserve(4.0 * made.bytes_));
    NameIndex& index = made.values_.emplace_back();
    for (const std::string& value : feature.values) {
      RETURN_IF_ERROR(checkpoint.Pass(400));
      if (value.empty()) return Invalid("features[", f, "].values: one is empty");
      if (!index.Add(value)) {
        return Invalid("features[", f, "].values: ", Quoted(value), " is repeated");
      }
      made.bytes_ += 200 + 3 * value.size();
    }
    made.bytes_ += 300 + 3 * feature.name.size();
    made.sizes_.push_back(feature.values.size());
  }
  made.features_ = std::move(features);
  return made;
}

absl::StatusOr<uint32_t> Features::IndexOf(std::string_view name) const {
  const auto match = names_.Find(name);
  if (match && match->exact) return match->index;
  return Invalid(Quoted(name), " is not a feature");
}

absl::StatusOr<int32_t> Features::ValueOf(uint32_t feature, std::string_view value) const {
  const auto match = values_[feature].Find(value);
  if (match && match->exact) return match->index;
  return Invalid(Quoted(value), " is not a value of ", Quoted(features_[feature].name));
}

}  // namespace harmonium::completion
