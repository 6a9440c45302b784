#include "core/formats/completion/evidence.h"

#include <algorithm>
#include <span>

#include "core/formats/lines.h"

namespace harmonium::formats {
namespace {

struct Word {
  size_t number;
  uint32_t line;
};

// Whether the words are a count, and then that many sets. Where they could be one set too, each
// must start a line and keep its pairs whole, which a set with a pair on each line would not do.
bool HasSeveralSets(const std::vector<Word>& words, bool one_set_fits) {
  size_t at = 1;
  size_t sets = 0;
  for (; at < words.size(); at += 1 + 2 * words[at].number, ++sets) {
    if (one_set_fits && words[at].line == words[at - 1].line) return false;
  }
  return at == words.size() && sets > 0 && sets == words[0].number;
}

absl::StatusOr<std::vector<Word>> ReadWords(std::string_view text, Checkpoint& checkpoint) {
  RETURN_IF_ERROR(checkpoint.Reserve(20.0 * text.size()));
  Lines lines(text, "", checkpoint);
  lines.AllowRemarks('#');
  std::vector<Word> words;
  while (lines.SeekWord()) {
    ASSIGN_OR_RETURN(const size_t number, lines.Integer("a number of the evidence", 0, INT32_MAX));
    words.push_back({number, static_cast<uint32_t>(lines.line())});
  }
  RETURN_IF_ERROR(lines.status());
  if (words.empty()) words.push_back({0, 1});
  return words;
}

}  // namespace

absl::StatusOr<Evidence> Evidence::Read(std::string_view bytes, Checkpoint& checkpoint) {
  ASSIGN_OR_RETURN(const std::string_view text, PlainText(bytes));
  ASSIGN_OR_RETURN(const std::vector<Word> words, ReadWords(text, checkpoint));
  const bool one_set = words.size() == 1 + 2 * words[0].number;
  const bool several = HasSeveralSets(words, one_set);
  if (!several && !one_set) {
    return Invalid("line ", words[0].line, ": the evidence declares ", words[0].number,
                   " variables, but ", words.size() - 1, " numbers follow; each needs two");
  }
  Evidence evidence;
  std::vector<Pair>& pairs = evidence.pairs_;
  for (size_t at = several ? 1 : 0; at < words.size();) {
    const size_t end = at + 1 + 2 * words[at].number;
    RETURN_IF_ERROR(checkpoint.Pass(20.0 * (end - at)));
    for (++at; at < end; at += 2) {
      pairs.push_back({static_cast<uint32_t>(words[at].number),
                       static_cast<uint32_t>(words[at + 1].number), words[at].line});
    }
    const auto set = std::span(pairs).subspan(evidence.starts_.back());
    std::ranges::sort(set, {},
                      [](const Pair& pair) { return std::pair(pair.variable, pair.line); });
    const auto clash = std::ranges::adjacent_find(set, [](const Pair& a, const Pair& b) {
      return a.variable == b.variable && a.value != b.value;
    });
    if (clash != set.end())
      return Invalid("line ", clash[1].line, ": variable ", clash->variable,
                     " is given two values");
    evidence.starts_.push_back(pairs.size());
  }
  return evidence;
}

absl::StatusOr<tables::Records> Evidence::ToRecords(const completion::Features& features) const {
  for (const auto& [variable, value, line] : pairs_) {
    if (variable >= features.size())
      return Invalid("line ", line, ": the model has no variable ", variable);
    if (value >= features.sizes()[variable])
      return Invalid("line ", line, ": variable ", variable, " has no value ", value);
  }
  tables::Records records;
  for (size_t v = 0; v < features.size(); ++v) records.columns.push_back(features[v].name);
  records.rows = set_count();
  records.cell = [this, &features](size_t row, size_t column) -> std::string_view {
    const auto set = std::span(pairs_).subspan(starts_[row], starts_[row + 1] - starts_[row]);
    const auto found = std::ranges::lower_bound(set, column, {}, &Pair::variable);
    if (found == set.end() || found->variable != column) return {};
    return features[column].values[found->value];
  };
  records.width = [](size_t) { return 0; };
  return records;
}

}  // namespace harmonium::formats
