#include "core/formats/completion/questions.h"

#include <algorithm>

#include "core/base/text.h"

namespace harmonium::formats {
namespace {

bool HasGaps(const tables::Records& records, size_t column) {
  for (size_t row = 0; row < records.rows; ++row) {
    const std::string_view text = records.Known(row, column);
    if (records.width(row) > 0 && (text.empty() || records.LooksLikeGap(text))) return true;
  }
  return false;
}

}  // namespace

absl::StatusOr<Questions> Questions::Create(const tables::Records& records,
                                            const completion::Features& features,
                                            const std::vector<completion::LeftOut>& left_out,
                                            Checkpoint& checkpoint) {
  Questions questions(records, features);
  completion::NameIndex unused;
  for (const completion::LeftOut& column : left_out) unused.Add(column.column);
  for (size_t index = 0; index < records.columns.size(); ++index) {
    const std::string& name = records.columns[index];
    const auto match = features.names().Find(name);
    if (!match) {
      const auto known = unused.Find(name);
      if (known && HasGaps(records, index)) {
        questions.notes_.push_back(absl::StrCat("the gaps in ", Quoted(name), " stay, because ",
                                                left_out[known->index].reason));
      } else if (!known && !name.empty()) {
        questions.notes_.push_back(
            absl::StrCat("the model has no feature ", Quoted(name), ", so it is ignored"));
      }
      continue;
    }
    const auto feature = static_cast<uint32_t>(match->index);
    if (questions.columns_of_[feature] >= 0) {
      return Invalid(Quoted(questions.NameOf(feature)), " and ", Quoted(name),
                     " both name the feature ", Quoted(features[feature].name));
    }
    if (!match->exact)
      questions.notes_.push_back(
          absl::StrCat(Quoted(name), " is read as the feature ", Quoted(features[feature].name)));
    questions.columns_of_[feature] = static_cast<int32_t>(index);
    Column& column = questions.columns_.emplace_back(Column{index, feature, records.Numbers()});
    for (size_t row = 0; row < records.rows && !features[feature].bins.empty(); ++row) {
      RETURN_IF_ERROR(checkpoint.Pass(30));
      column.numbers.Look(tables::SplitUnit(records.Known(row, index)).number);
    }
    questions.NoteMarkers(column);
  }
  if (records.totals_line > 0)
    questions.notes_.push_back(
        absl::StrCat("line ", records.totals_line, " has totals, and is left as it is"));
  if (questions.columns_.empty() && records.header_line > 0 && features.size() > 0) {
    return Invalid("line ", records.header_line, ": no column is a feature of the model, such as ",
                   Quoted(features[0].name), "; is the header row missing?");
  }
  return questions;
}

bool Questions::IsMarker(const Column& column, std::string_view text) const {
  return records_.LooksLikeGap(text) && !features_.values(column.feature).Find(text);
}

void Questions::NoteMarkers(const Column& column) {
  std::vector<std::string_view> markers;
  for (size_t row = 0; row < records_.rows; ++row) {
    const std::string_view text = records_.cell(row, column.index);
    if (IsMarker(column, text) && !std::ranges::contains(markers, text)) markers.push_back(text);
  }
  if (markers.empty()) return;
  notes_.push_back(absl::StrCat("in the column ", Quoted(NameOf(column.feature)), ", ",
                                QuotedList(markers),
                                markers.size() > 1 ? " count as gaps" : " counts as a gap"));
}

const std::string& Questions::NameOf(uint32_t feature) const {
  return columns_of_[feature] < 0 ? features_[feature].name
                                  : records_.columns[columns_of_[feature]];
}

absl::StatusOr<int32_t> Questions::ValueOf(const Column& column, std::string_view text,
                                           Question& question) const {
  const completion::Feature& feature = features_[column.feature];
  if (!feature.bins.empty()) {
    const std::string bare = tables::SplitUnit(text).number;
    absl::StatusOr<double> number = column.numbers.Read(bare);
    if (!number.ok() && tables::LooksNumeric(bare)) {
      // Of the two meanings of 1,234, the model's own range may rule one out.
      const auto reading = [&](const char* example) {
        tables::CellNumbers settled(records_.separator, /*small=*/false);
        settled.Look(example);
        const absl::StatusOr<double> read = settled.Read(bare);
        const double slack = feature.bins.back().high - feature.bins.front().low;
        const bool near = read.ok() && *read >= feature.bins.front().low / 2 - slack / 1e4 &&
                          *read <= feature.bins.back().high + slack;
        return near ? read : number;
      };
      const absl::StatusOr<double> point = reading("0.5");
      const absl::StatusOr<double> comma = reading("0,5");
      if (point.ok() != comma.ok()) number = point.ok() ? point : comma;
    }
    if (!number.ok()) return number.status();
    return feature.BinOf(*number);
  }
  const auto match = features_.values(column.feature).Find(text);
  if (!match) return Invalid(Quoted(text), " is a value that the model has never seen");
  if (!match->exact) {
    question.notes.push_back(absl::StrCat(Quoted(feature.name), ": ", Quoted(text), " is read as ",
                                          Quoted(feature.values[match->index])));
  }
  return match->index;
}

Question Questions::Read(size_t row) const {
  Question question{records_.CheckWidth(row), Values(features_.size(), completion::kMissing)};
  for (const Column& column : columns_) {
    const std::string_view text = records_.Known(row, column.index);
    if (text.empty() || IsMarker(column, text)) continue;
    const absl::StatusOr<int32_t> value = ValueOf(column, text, question);
    if (value.ok()) {
      question.given[column.feature] = *value;
      continue;
    }
    question.unread.push_back(column.feature);
    question.notes.push_back(absl::StrCat(Quoted(features_[column.feature].name), ": ",
                                          value.status().message(), ", so it is ignored"));
  }
  return question;
}

}  // namespace harmonium::formats
