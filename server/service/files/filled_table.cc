#include "server/service/files/filled_table.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "core/base/text.h"
#include "core/tables/number_style.h"
#include "core/tables/records.h"

namespace harmonium::service {
namespace {

using Filled = v1::Completion::Filled;

class Filler {
 public:
  Filler(const tables::Records& records, const v1::CompleteResponse& response, bool confidence)
      : records_(records), names_(records.columns), decimal_comma_(records.HasDecimalComma()) {
    for (size_t column = 0; column < names_.size(); ++column)
      places_[names_[column]].column = column;
    std::vector<std::pair<size_t, const Filled*>> answered;
    for (const v1::Completion& completion : response.completions()) {
      for (const Filled& filled : completion.features()) {
        const auto [place, is_new] = places_.try_emplace(filled.name(), Place{names_.size()});
        if (is_new) names_.push_back(filled.name());
        if (!std::exchange(place->second.answered, true))
          answered.emplace_back(place->second.column, &filled);
      }
    }
    std::ranges::sort(answered);
    for (const auto& [column, filled] : answered) {
      if (filled->has_estimate()) {
        tables::NumberStyle& style =
            places_[filled->name()].style.emplace(records, column, decimal_comma_);
        for (const auto& [value, probability] : filled->probabilities()) style.Look(value);
      }
      if (!confidence) continue;
      places_[filled->name()].confidence = names_.size();
      names_.push_back(filled->name() + (filled->has_estimate() ? "_low" : "_confidence"));
      if (filled->has_estimate()) names_.push_back(filled->name() + "_high");
    }
    NoteFormulas();
  }

  const std::vector<std::string>& names() const { return names_; }

  void FillHeader(std::vector<std::string>& cells) const {
    for (size_t column = records_.columns.size(); column < names_.size(); ++column)
      Set(cells, column, names_[column]);
  }

  void FillRow(const v1::Completion& completion, std::vector<std::string>& cells) const {
    if (names_.size() > records_.columns.size())
      cells.resize(std::max(cells.size(), records_.margin + names_.size()));
    for (const Filled& filled : completion.features()) {
      const Place& place = places_.at(filled.name());
      const auto number = [&](double value) {
        return place.style ? place.style->Write(value) : "";
      };
      Set(cells, place.column,
          filled.has_estimate() ? number(filled.estimate().number()) : filled.value());
      if (place.confidence == 0) continue;
      std::string chance = absl::StrFormat("%.3f", filled.probabilities().at(filled.value()));
      if (decimal_comma_) chance[1] = ',';
      Set(cells, place.confidence,
          filled.has_estimate() ? number(filled.estimate().low()) : chance);
      if (filled.has_estimate()) Set(cells, place.confidence + 1, number(filled.estimate().high()));
    }
  }

 private:
  struct Place {
    size_t column = 0;
    size_t confidence = 0;
    bool answered = false;
    std::optional<tables::NumberStyle> style;
  };

  void NoteFormulas() {
    for (size_t row = 0; row < records_.rows; ++row) {
      for (size_t column = 0; column < records_.columns.size(); ++column) {
        const std::string_view cell = records_.cell(row, column);
        if (cell.find_first_of("=+-@") == 0) own_formulas_.insert(cell);
      }
    }
  }

  void Set(std::vector<std::string>& cells, size_t column, const std::string& text) const {
    cells.resize(std::max(cells.size(), records_.margin + column + 1));
    cells[records_.margin + column] =
        tables::CsvCell(text, records_.separator, /*guard=*/!own_formulas_.contains(text));
  }

  const tables::Records& records_;
  std::vector<std::string> names_;
  std::map<std::string, Place> places_;
  bool decimal_comma_;
  // Text that the table holds already is no new danger, and must stay the same value.
  std::set<std::string_view> own_formulas_;
};

}  // namespace

absl::StatusOr<FilledTable> FillTable(std::string_view query, const v1::CompleteResponse& response,
                                      bool confidence) {
  Checkpoint never;
  ASSIGN_OR_RETURN(const tables::Records records, tables::Records::FromCsv(query, never));
  if (std::cmp_not_equal(records.rows, response.completions_size()))
    return absl::InternalError("the server read the table differently; use --json");
  ASSIGN_OR_RETURN(const std::string_view text, PlainText(query));
  const Filler filler(records, response, confidence);
  RETURN_IF_ERROR(Prefixed("--confidence: ", tables::CheckColumns(filler.names())));
  FilledTable table;
  const char* copied = query.data();
  size_t row = 0;
  const auto fill = [&](size_t line, const std::vector<std::string_view>& raw) {
    std::vector<std::string> cells(raw.begin(), raw.end());
    if (line == records.header_line) filler.FillHeader(cells);
    if (row < records.rows && line == records.lines[row]) {
      const v1::Completion& completion = response.completions(static_cast<int>(row));
      const auto remark = [&](const std::string& note) {
        table.remarks.push_back(
            note.starts_with("line ") ? note : absl::StrCat("line ", line, ": ", note));
      };
      for (const std::string& note : completion.notes()) remark(note);
      if (completion.has_error()) remark(completion.error().message());
      // An empty row among others only sets them apart.
      if (records.width(row) > 0 || records.rows == 1) filler.FillRow(completion, cells);
      ++row;
    }
    table.text.append(copied, std::to_address(raw.front().begin()));
    table.text += absl::StrJoin(cells, std::string(1, records.separator));
    copied = std::to_address(raw.back().end());
  };
  RETURN_IF_ERROR(tables::Sheet::ForEachRawRow(text, records.separator, fill));
  table.text.append(copied, std::to_address(query.end()));
  if (!table.text.ends_with('\n') && !table.text.ends_with('\r')) table.text += "\n";
  return table;
}

}  // namespace harmonium::service
