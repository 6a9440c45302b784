#include "core/formats/completion/examples.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "core/base/text.h"
#include "core/completion/learned/pairs.h"
#include "core/tables/cell_numbers.h"

namespace harmonium::formats {
namespace {

using completion::Feature;

constexpr size_t kMostPlainValues = 20;
constexpr size_t kMostCategories = 1000;
constexpr size_t kMostStrayTexts = 3;  // That a column of numbers may have, and stay one.

// Such a number is a code, as a postcode is.
bool HasLeadingZero(std::string_view text) {
  return text.size() > 1 && text[0] == '0' && absl::ascii_isdigit(text[1]);
}

// Short, with a capital after a small letter.
bool IsCaseCode(std::string_view text) {
  return text.size() <= 6 && std::ranges::adjacent_find(text, [](char a, char b) {
                               return absl::ascii_islower(a) && absl::ascii_isupper(b);
                             }) != text.end();
}

// In the company of these, NA is North America.
bool IsRegion(std::string_view text) {
  static constexpr auto kRegions =
      std::to_array<std::string_view>({"EU", "EMEA", "APAC", "LATAM", "ANZ", "MEA"});
  return std::ranges::contains(kRegions, text);
}

// And among enough of these, it is Namibia.
constexpr int kFewestCountryCodes = 4;
bool IsCountryCode(std::string_view text) {
  return text.size() == 2 && std::ranges::all_of(text, absl::ascii_isupper);
}

bool IsPackedDate(std::string_view text) {
  return text.size() == 8 && (text.starts_with("19") || text.starts_with("20")) &&
         text.substr(4, 2) <= "12" && text.substr(6) <= "31";
}

// One column's distinct cells.
class Column {
 public:
  Column(const tables::Records& records, size_t index) : records_(records), index_(index) {
    feature.name = records.columns[index];
  }

  // Sets either `reason`, or the feature's values and the codes.
  absl::Status Read(const std::vector<uint32_t>& rows, size_t most_bins, Checkpoint& checkpoint) {
    RETURN_IF_ERROR(Count(rows, checkpoint));
    DropMarkers(checkpoint);
    MergeSpellings();
    RETURN_IF_ERROR(DropStrayTexts(checkpoint));
    if (feature.name.empty() || cells_.empty()) {
      reason = cells_.empty() ? "it is empty" : "it has no name";
      return absl::OkStatus();
    }
    if (cells_.size() <= kMostPlainValues) return TakeAsCategories();
    std::set<std::string> units;
    const Cell* text = nullptr;
    bool codes = std::ranges::all_of(cells_, IsPackedDate, &Cell::text);
    for (const Cell& cell : cells_) {
      RETURN_IF_ERROR(checkpoint.Pass(100));
      const tables::Amount amount = tables::SplitUnit(cell.text);
      numbers_.Look(amount.number);
      const bool is_number = tables::LooksNumeric(amount.number);
      if (is_number && cell.text != "0")
        units.insert(
            absl::StrReplaceAll(std::string(amount.before).append(amount.after), {{" ", ""}}));
      if (is_number && HasLeadingZero(cell.text)) codes = true;
      if (!is_number && text == nullptr) text = &cell;
    }
    if (text == nullptr && !codes && units.size() == 1) return TakeAsNumbers(most_bins, checkpoint);
    if (text == nullptr && !codes) {
      reason = "its numbers are not all in one unit";
    } else if (cells_.size() > kMostCategories || 3 * cells_.size() > known_) {
      reason = absl::StrCat(
          "its ", cells_.size(),
          " different values are identifiers, dates or free text, and not plain numbers");
    } else {
      return TakeAsCategories();
    }
    return absl::OkStatus();
  }

  int16_t Code(size_t k) const { return places_[k] < 0 ? int16_t{-1} : cells_[places_[k]].code; }

  Feature feature;
  std::string reason;

 private:
  struct Cell {
    std::string_view text;
    uint32_t row;
    uint32_t count = 0;
    double number = 0;
    int16_t code = 0;
  };

  std::vector<Cell*> Sorted(auto key) {
    std::vector<Cell*> order;
    order.reserve(cells_.size());
    for (Cell& cell : cells_) order.push_back(&cell);
    std::ranges::sort(order, {}, key);
    return order;
  }

  absl::Status Count(const std::vector<uint32_t>& rows, Checkpoint& checkpoint) {
    absl::flat_hash_map<std::string_view, int32_t> seen;
    places_.reserve(rows.size());
    for (const uint32_t row : rows) {
      RETURN_IF_ERROR(checkpoint.Pass(60));
      const std::string_view text = records_.Known(row, index_);
      places_.push_back(text.empty() ? -1 : seen.try_emplace(text, cells_.size()).first->second);
      if (text.empty()) continue;
      if (seen.size() > cells_.size()) cells_.push_back({text, row});
      ++cells_[places_.back()].count;
      ++known_;
    }
    return absl::OkStatus();
  }

  // Turns the cells that pass the test into gaps, with a note.
  void Drop(auto is_gap, const char* why, Checkpoint& checkpoint) {
    if (std::ranges::none_of(cells_, is_gap)) return;
    std::vector<std::string_view> dropped;
    std::vector<Cell> kept;
    std::vector<int32_t> new_places;
    const uint32_t first_row = std::ranges::find_if(cells_, is_gap)->row;
    for (const Cell& cell : cells_) {
      new_places.push_back(is_gap(cell) ? -1 : static_cast<int32_t>(kept.size()));
      is_gap(cell) ? dropped.push_back(cell.text) : kept.push_back(cell);
      known_ -= is_gap(cell) ? cell.count : 0;
    }
    checkpoint.Note("in the examples' column ", Quoted(feature.name), ", ", QuotedList(dropped),
                    dropped.size() > 1 ? " count as gaps" : " counts as a gap", why, " (first on ",
                    records_.Where(first_row), ")");
    cells_ = std::move(kept);
    for (int32_t& place : places_) place = place < 0 ? place : new_places[place];
  }

  void DropMarkers(Checkpoint& checkpoint) {
    const auto is_marker = [&](const Cell& cell) { return records_.LooksLikeGap(cell.text); };
    const bool among_regions =
        std::ranges::any_of(cells_, IsRegion, &Cell::text) ||
        (std::ranges::count_if(cells_, IsCountryCode, &Cell::text) >= kFewestCountryCodes &&
         std::ranges::all_of(cells_,
                             [&](const Cell& c) { return is_marker(c) || IsCountryCode(c.text); }));
    if (among_regions && records_.markers.empty() &&
        std::ranges::contains(cells_, "NA", &Cell::text)) {
      checkpoint.Note("in the examples' column ", Quoted(feature.name),
                      ", \"NA\" counts as a code "
                      "like the others; if it means a gap, name it as a missing marker");
    }
    Drop([&](const Cell& cell) { return is_marker(cell) && !(among_regions && cell.text == "NA"); },
         ", since no missing markers are named", checkpoint);
  }

  absl::Status DropStrayTexts(Checkpoint& checkpoint) {
    std::vector<std::string_view> strays;
    for (const Cell& cell : cells_) {
      RETURN_IF_ERROR(checkpoint.Pass(50));
      if (!tables::LooksNumeric(tables::SplitUnit(cell.text).number)) strays.push_back(cell.text);
      if (strays.size() > kMostStrayTexts) return absl::OkStatus();
    }
    if (cells_.size() - strays.size() <= kMostPlainValues) return absl::OkStatus();
    Drop([&](const Cell& cell) { return std::ranges::contains(strays, cell.text); },
         " among the numbers", checkpoint);
    return absl::OkStatus();
  }

  // Words that differ only in letter case are one value, in its commonest spelling. Among short
  // codes, such as Aa and aa or mW and MW, the case may be the meaning.
  void MergeSpellings() {
    const auto is_word = [](const Cell& cell) { return cell.text.size() > 2; };
    if (cells_.size() > 4 * kMostCategories || std::ranges::none_of(cells_, is_word) ||
        std::ranges::any_of(cells_, IsCaseCode, &Cell::text))
      return;
    absl::flat_hash_map<std::string, int32_t> seen;
    std::vector<Cell> merged;
    std::vector<int32_t> new_places(cells_.size());
    for (const Cell* cell : Sorted([](const Cell* c) { return std::pair(~c->count, c->row); })) {
      const auto [place, is_new] =
          seen.try_emplace(absl::AsciiStrToLower(std::string(cell->text)), merged.size());
      if (is_new) merged.push_back({cell->text, cell->row});
      merged[place->second].count += cell->count;
      new_places[cell - cells_.data()] = place->second;
    }
    if (merged.size() == cells_.size()) return;
    cells_ = std::move(merged);
    for (int32_t& place : places_) place = place < 0 ? place : new_places[place];
  }

  absl::Status TakeAsCategories() {
    for (Cell* cell : Sorted(&Cell::text)) {
      if (!IsUtf8(cell->text))
        return Invalid(records_.Where(cell->row),
                       ": the text is not UTF-8; save the file as \"CSV UTF-8\"");
      cell->code = static_cast<int16_t>(feature.values.size());
      feature.values.emplace_back(cell->text);
    }
    return absl::OkStatus();
  }

  // Whole numbers that never repeat, and that count up or are named like a key.
  bool IsIdentifier(const std::vector<Cell*>& order) const {
    const auto is_whole = [](const Cell& cell) { return cell.number == std::floor(cell.number); };
    if (cells_.size() < known_ || !std::ranges::all_of(cells_, is_whole)) return false;
    const std::string& name = feature.name;
    const std::string lower = absl::AsciiStrToLower(name);
    const bool dense = order.back()->number - order.front()->number < 2.0 * known_;
    if (dense && (known_ >= 100 || std::ranges::is_sorted(cells_, {}, &Cell::number))) return true;
    const bool after_word = name.size() > 2 && absl::ascii_islower(name[name.size() - 3]);
    return lower == "id" || (after_word && (name.ends_with("Id") || name.ends_with("ID"))) ||
           lower.ends_with("_id") || lower.ends_with(" id");
  }

  absl::Status TakeAsNumbers(size_t most_bins, Checkpoint& checkpoint) {
    for (Cell& cell : cells_) {
      RETURN_IF_ERROR(checkpoint.Pass(200));
      const std::string bare = tables::SplitUnit(cell.text).number;
      absl::StatusOr<double> number = numbers_.Read(bare);
      if (!number.ok() && !std::exchange(asked_table_, true)) {
        numbers_ = records_.CommonNumbers();
        number = numbers_.Read(bare);
      }
      if (!number.ok()) {
        reason = absl::StrCat("on ", records_.Where(cell.row), ", ", number.status().message());
        return absl::OkStatus();
      }
      cell.number = *number;
    }
    const std::vector<Cell*> order = Sorted(&Cell::number);
    if (IsIdentifier(order)) {
      reason = "it is an identifier";
      return absl::OkStatus();
    }
    // Bins hold about equally many rows. A number that fills a bin by itself gets its own.
    size_t bins_left = std::clamp<size_t>(std::lround(1.2 * std::cbrt(known_)), 4, most_bins);
    size_t rows_left = known_;
    // No bin spans a wide empty stretch within the bulk of the numbers.
    const size_t tail = order.size() / 20;
    const double wide = (order[order.size() - 1 - tail]->number - order[tail]->number) / 3;
    const auto joins = [&](size_t next, size_t rows) {
      const double step = order[next]->number - order[next - 1]->number;
      if (step > wide && next > tail && next + tail < order.size()) return false;
      return step == 0 || (2 * rows + order[next]->count) * bins_left <= 2 * rows_left;
    };
    for (size_t first = 0, end = 0; first < order.size();
         first = end, bins_left -= bins_left > 1 ? 1 : 0) {
      size_t rows = 0;
      while (end < order.size() && (rows == 0 || joins(end, rows))) {
        order[end]->code = static_cast<int16_t>(feature.bins.size());
        rows += order[end++]->count;
      }
      size_t middle = first;
      for (size_t below = order[first]->count; 2 * below < rows; below += order[middle]->count)
        ++middle;
      feature.bins.push_back({order[first]->number, order[middle]->number, order[end - 1]->number});
      feature.values.push_back(NumberText(order[middle]->number));
      rows_left -= rows;
    }
    return absl::OkStatus();
  }

  const tables::Records& records_;
  size_t index_;
  tables::CellNumbers numbers_ = records_.Numbers();
  std::vector<Cell> cells_;
  std::vector<int32_t> places_;
  size_t known_ = 0;
  bool asked_table_ = false;
};

}  // namespace

absl::StatusOr<completion::Examples> ReadExamples(const tables::Records& records,
                                                  Checkpoint& checkpoint) {
  const size_t columns = records.columns.size();
  if (columns > completion::kMostColumns)
    return Invalid(columns, " columns pass the limit of ", completion::kMostColumns);
  constexpr double kBytesPerRow = 150;  // While a column of all different cells is counted.
  RETURN_IF_ERROR(checkpoint.Hold(records.rows * (kBytesPerRow + sizeof(int16_t) * columns)));
  completion::Examples examples;
  std::vector<uint32_t> rows;
  for (size_t row = 0; row < records.rows; ++row) {
    RETURN_IF_ERROR(records.CheckWidth(row));
    if (records.width(row) == 0) continue;
    rows.push_back(row);
    examples.numbers.push_back(records.Number(row));
  }
  if (rows.empty()) return Invalid("the table has no rows to learn from");
  if (rows.size() * columns > (size_t{1} << 27))
    return Invalid("the table passes the limit of 2^27 cells");

  std::vector<std::vector<int16_t>> codes;
  size_t values = 0;
  for (size_t index = 0; index < columns; ++index) {
    Column column(records, index);
    RETURN_IF_ERROR(column.Read(rows, std::clamp<size_t>(800 / columns, 8, 32), checkpoint));
    if (!column.reason.empty()) {
      const std::string& name = records.columns[index];
      examples.left_out.push_back(
          {name.empty() ? absl::StrCat("column ", records.margin + index + 1) : name,
           column.reason});
      continue;
    }
    values += column.feature.values.size();
    if (values > completion::kMostLearnedValues)
      return Invalid("the columns' values pass the limit of ", completion::kMostLearnedValues);
    examples.features.push_back(std::move(column.feature));
    std::vector<int16_t>& coded = codes.emplace_back(rows.size());
    for (size_t k = 0; k < rows.size(); ++k) coded[k] = column.Code(k);
  }
  if (codes.empty()) {
    return Invalid("no column can be learned; ", Quoted(examples.left_out[0].column),
                   " is left out because ", examples.left_out[0].reason);
  }
  // Learning holds predictions for held-back rows, and several squares of weights for each split.
  const double square = values > completion::Pairs::kMostItems ? 0 : std::pow(values, 2);
  RETURN_IF_ERROR(checkpoint.Reserve(4.0 * rows.size() * codes.size() +
                                     100 * std::min(2e6, 1.0 * rows.size() * values) +
                                     100 * square));
  examples.cells.reserve(rows.size() * codes.size());
  for (size_t k = 0; k < rows.size(); ++k) {
    RETURN_IF_ERROR(checkpoint.Pass(3.0 * codes.size()));
    for (const auto& coded : codes) examples.cells.push_back(coded[k]);
  }
  return examples;
}

}  // namespace harmonium::formats
