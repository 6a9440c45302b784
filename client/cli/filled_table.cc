#include "client/cli/filled_table.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "core/base/text.h"
#include "core/formats/lines.h"
#include "core/tables/records.h"

namespace harmonium::cli {
namespace {

using Filled = v1::Completion::Filled;

// Takes the next row's cells just as they are written, and counts its lines.
std::vector<std::string> TakeRow(std::string_view& text, char separator, size_t& line,
                                 std::string& ending) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  bool has_quotes = false;
  for (ending.clear(); !text.empty() && ending.empty();) {
    const std::string_view next = text.substr(0, text.starts_with("\r\n") ? 2 : 1);
    text.remove_prefix(next.size());
    const bool ends_line = next[0] == '\n' || next[0] == '\r';
    line += ends_line ? 1 : 0;
    // A mark inside a plain cell is text.
    has_quotes =
        has_quotes || (next[0] == '"' && cells.back().find_first_not_of(' ') == std::string::npos);
    quoted = quoted != (next[0] == '"' && has_quotes);
    if (ends_line && !quoted) {
      ending = next;
    } else if (next[0] == separator && !quoted) {
      cells.emplace_back();
      has_quotes = false;
    } else {
      cells.back() += next;
    }
  }
  line += ending.empty() ? 1 : 0;
  return cells;
}

// With as many decimals as the feature's own values have.
std::string NumberCell(double number, const Filled& filled, bool decimal_comma) {
  size_t decimals = 0;
  bool exponent = false;
  for (const auto& [value, probability] : filled.probabilities()) {
    exponent = exponent || value.contains('e');
    if (const size_t point = value.find('.'); point != std::string::npos)
      decimals = std::max(decimals, value.size() - point - 1);
  }
  std::string text = exponent ? absl::StrFormat("%.6g", number)
                              : absl::StrFormat("%.*f", static_cast<int>(decimals), number);
  if (decimal_comma) std::ranges::replace(text, '.', ',');
  return text;
}

class Filler {
 public:
  Filler(const tables::Records& records, const v1::CompleteResponse& response, bool confidence)
      : records_(records), names_(records.columns) {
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
      if (!confidence) break;
      places_[filled->name()].confidence = names_.size();
      names_.push_back(filled->name() + (filled->has_estimate() ? "_low" : "_confidence"));
      if (filled->has_estimate()) names_.push_back(filled->name() + "_high");
    }
    NoteHabits();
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
        std::string text = NumberCell(value, filled, decimal_comma_);
        const auto unit = units_.find(place.column);
        if (unit == units_.end()) return text;
        return text.insert(text.starts_with('-') ? 1 : 0, unit->second.before)
            .append(unit->second.after);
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
  };

  void NoteHabits() {
    decimal_comma_ = records_.CommonNumbers().Read("1,500").value_or(0) == 1.5;
    for (size_t row = 0; row < records_.rows; ++row) {
      for (size_t column = 0; column < records_.columns.size(); ++column) {
        const std::string_view cell = records_.cell(row, column);
        if (cell.find_first_of("=+-@") == 0) own_formulas_.insert(cell);
        if (!units_.contains(column) && !cell.empty()) {
          tables::Amount amount = tables::SplitUnit(cell);
          if (tables::LooksNumeric(amount.number)) units_[column] = std::move(amount);
        }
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
  std::map<size_t, tables::Amount> units_;  // Each column's first number.
  bool decimal_comma_ = false;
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
  ASSIGN_OR_RETURN(std::string_view rest, PlainText(query));
  const Filler filler(records, response, confidence);
  RETURN_IF_ERROR(Prefixed("--confidence: ", tables::CheckColumns(filler.names())));
  FilledTable table{std::string(query.substr(0, rest.data() - query.data()))};
  std::string ending;
  for (size_t line = 0, row = 0; !rest.empty();) {
    std::vector<std::string> cells = TakeRow(rest, records.separator, line, ending);
    if (line == records.header_line) filler.FillHeader(cells);
    if (row < records.rows && line == records.lines[row]) {
      const v1::Completion& completion = response.completions(static_cast<int>(row));
      const auto remark = [&](const std::string& text) {
        table.remarks.push_back(
            text.starts_with("line ") ? text : absl::StrCat("line ", line, ": ", text));
      };
      for (const std::string& note : completion.notes()) remark(note);
      if (completion.has_error()) remark(completion.error().message());
      // An empty row among others only sets them apart.
      if (records.width(row) > 0 || records.rows == 1) filler.FillRow(completion, cells);
      ++row;
    }
    absl::StrAppend(&table.text, absl::StrJoin(cells, std::string(1, records.separator)), ending);
  }
  if (ending.empty()) table.text += "\n";
  return table;
}

}  // namespace harmonium::cli
