#include "core/constraints/model/variables.h"

#include <algorithm>
#include <utility>

#include "absl/strings/numbers.h"
#include "core/base/text.h"

namespace harmonium::constraints {

std::optional<int32_t> Domain::Find(Meaning meaning) const {
  if (listed.empty()) {
    return Holds(meaning) ? std::optional(static_cast<int32_t>(meaning)) : std::nullopt;
  }
  const auto found = positions.find(meaning);
  return found == positions.end() ? std::nullopt : std::optional(found->second);
}

absl::StatusOr<const Domain*> Variables::Range(int64_t least, int64_t most) {
  if (least > most) return Invalid("the least value, ", least, ", is above the greatest, ", most);
  if (least < -kLargestInteger || most > kLargestInteger) {
    return Invalid("passes the limit of ±", kLargestInteger);
  }
  return Share({static_cast<int32_t>(least), static_cast<int32_t>(most), least, most});
}

absl::StatusOr<const Domain*> Variables::List(std::vector<Meaning> meanings) {
  if (meanings.empty()) return Invalid("has no values");
  const auto [least, most] = std::ranges::minmax(meanings);
  Domain domain{0, static_cast<int32_t>(meanings.size() - 1), least, most, std::move(meanings)};
  for (int32_t value = 0; value <= domain.last; ++value) {
    if (!domain.positions.emplace(domain.listed[value], value).second) {
      return Invalid(Quoted(Text(domain.listed[value])), " is listed twice");
    }
  }
  return Share(std::move(domain));
}

const Domain* Variables::Share(Domain domain) {
  const Domain*& shared = shared_[std::tuple(domain.first, domain.last, domain.listed)];
  if (shared != nullptr) return shared;
  domain.longest_text = std::max(Text(domain.least).size(), Text(domain.most).size());
  for (const Meaning meaning : domain.listed)
    domain.longest_text = std::max(domain.longest_text, Text(meaning).size());
  return shared = &domains_.emplace_back(std::move(domain));
}

Meaning Variables::Label(const std::string& text) {
  const auto [entry, is_new] = label_meanings_.emplace(text, kFirstLabel + std::ssize(labels_));
  if (is_new) labels_.push_back(text);
  return entry->second;
}

absl::Status Variables::Add(const Domain* domain, size_t count) {
  if (size() + count > kMostVariables) {
    return Invalid("passes the limit of ", kMostVariables, " variables");
  }
  domain_of_.resize(size() + count, domain);
  return absl::OkStatus();
}

absl::StatusOr<int32_t> Variables::Parse(uint32_t variable, std::string_view text) const {
  const Domain& domain = (*this)[variable];
  const std::string word(text);
  std::optional<int32_t> value;
  if (domain.labelled()) {
    const auto label = label_meanings_.find(word);
    if (label != label_meanings_.end()) value = domain.Find(label->second);
  } else if (int64_t number = 0; absl::SimpleAtoi(word, &number)) {
    value = domain.Find(number);
  } else if (domain.boolean() && (word == "true" || word == "false")) {
    value = word == "true" ? 1 : 0;
  }
  if (!value) return Invalid(Quoted(text), " is not a value of ", Describe(variable));
  return *value;
}

absl::StatusOr<int32_t> Variables::FromNumber(uint32_t variable, int64_t number) const {
  const Domain& domain = (*this)[variable];
  if (domain.labelled() && domain.Holds(number)) return static_cast<int32_t>(number);
  const std::optional<int32_t> value = domain.Find(number);
  if (!value) return Invalid(number, " is not a value of ", Describe(variable));
  return *value;
}

std::string Variables::Text(Meaning meaning) const {
  return meaning >= kFirstLabel ? labels_[meaning - kFirstLabel] : absl::StrCat(meaning);
}

std::string Variables::Describe(uint32_t variable) const {
  return names_.empty() ? absl::StrCat("variable ", variable) : Quoted(names_[variable]);
}

}  // namespace harmonium::constraints
