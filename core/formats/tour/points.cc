// A CSV table of stops: x and y (and z), or latitude and longitude, with or without names.

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/base/text.h"
#include "core/formats/lines.h"
#include "core/formats/tour/degrees.h"
#include "core/formats/tour/tour_files.h"
#include "core/tables/cell_numbers.h"
#include "core/tables/sheet.h"
#include "core/tables/totals.h"

namespace harmonium::formats {
namespace {

using Titles = std::initializer_list<std::string_view>;

// The words of a column's title, in lower case and without a unit in brackets.
std::vector<std::string> Words(std::string_view title) {
  std::string text = absl::AsciiStrToLower(std::string(title.substr(0, title.find_first_of("(["))));
  std::ranges::replace_if(text, [](unsigned char c) { return !absl::ascii_isalnum(c); }, ' ');
  std::vector<std::string> words = absl::StrSplit(text, ' ', absl::SkipEmpty());
  std::erase_if(words,
                [](const std::string& word) { return word.starts_with("coord") || word == "deg"; });
  return words;
}

// A coordinate's title may also run its words together, as in pickupLon, lat1 or xcoord.
std::vector<std::string> AxisWords(std::string_view title) {
  std::string parted;
  for (char before = ' '; const char letter : title) {
    const bool word_starts =
        absl::ascii_isdigit(letter) || (absl::ascii_isupper(letter) && absl::ascii_islower(before));
    if (word_starts && absl::ascii_isalpha(before)) parted += ' ';
    parted += before = letter;
  }
  return Words(absl::StrReplaceAll(absl::AsciiStrToLower(parted), {{"coord", " coord"}}));
}

struct Header {
  size_t row = 0;
  bool globe = false;
  std::vector<size_t> axes;
  std::vector<size_t> names;  // Likeliest first.
};

// The columns with one of the titles; failing that, those with one of them as a word.
std::vector<size_t> Columns(const tables::Sheet& table, size_t row, Titles titles,
                            decltype(&Words) split = AxisWords) {
  std::vector<size_t> exact;
  std::vector<size_t> partial;
  for (size_t column = 0; column < table.width(row); ++column) {
    const std::vector<std::string> words = split(table.cell(row, column));
    if (std::ranges::find_first_of(words, titles) != words.end())
      (words.size() == 1 ? exact : partial).push_back(column);
  }
  return exact.empty() ? partial : exact;
}

void FindNameColumns(const tables::Sheet& table, Header& header) {
  for (const char* title :
       {"name", "label", "stop", "city", "place", "location", "customer", "address", "id"}) {
    for (const size_t column : Columns(table, header.row, {title}, Words)) {
      if (!std::ranges::contains(header.axes, column)) header.names.push_back(column);
    }
  }
}

absl::StatusOr<std::optional<Header>> HeaderAt(const tables::Sheet& table, size_t row) {
  using Axes = std::vector<std::vector<size_t>>;
  const Axes globe = {Columns(table, row, {"latitude", "lat"}),
                      Columns(table, row, {"longitude", "lon", "lng", "long"})};
  Axes plane = {Columns(table, row, {"x", "easting"}), Columns(table, row, {"y", "northing"}),
                Columns(table, row, {"z"})};
  const auto words = [&](size_t column) { return AxisWords(table.cell(row, column)); };
  // 2 for a pair with exact titles, 1 for a pair with further words, and 0 for none.
  const auto fit = [&](const Axes& axes) {
    if (axes[0].empty() || axes[1].empty() || axes[0] == axes[1]) return 0;
    return words(axes[0][0]).size() + words(axes[1][0]).size() == 2 ? 2 : 1;
  };
  if (fit(globe) + fit(plane) == 0) return std::nullopt;
  Header header{.row = row, .globe = fit(globe) >= fit(plane)};
  // A height's title is worded as x's is, unlike "z score".
  std::erase_if(plane[2], [&](size_t column) {
    std::vector<std::string> as_x = words(column);
    std::ranges::replace(as_x, std::string("z"), std::string("x"));
    return as_x.size() > 1 && (plane[0].empty() || as_x != words(plane[0][0]));
  });
  const Axes& axes = header.globe ? globe : plane;
  for (const std::vector<size_t>& columns : axes) {
    if (columns.size() > 1) {
      return table.Error(row, "the columns ", Quoted(table.cell(row, columns[0])), " and ",
                         Quoted(table.cell(row, columns[1])),
                         " name the same coordinate; rename one");
    }
    header.axes.insert(header.axes.end(), columns.begin(), columns.end());
  }
  FindNameColumns(table, header);
  return header;
}

bool IsCoordinate(std::string_view cell) {
  return tables::LooksNumeric(cell) || Degrees::Read(cell);
}

// A matrix of stops named x and y is a square with zeros on its diagonal, and nowhere else. Three
// points in space can be that too, so there the names must also run down its side.
bool IsMatrix(const tables::Sheet& table, const Header& header) {
  const size_t size = table.rows() - header.row - 1;
  const size_t width = table.width(header.row);
  if (header.globe || size < 2 || (width != size && width != size + 1)) return false;
  const size_t side = width - size;
  bool named_alike = side == 1;
  bool hollow = size > 3;
  for (size_t i = 0; i < size; ++i) {
    const size_t row = header.row + 1 + i;
    named_alike =
        named_alike && Words(table.cell(row, 0)) == Words(table.cell(header.row, side + i));
    for (size_t j = 0; j < size; ++j)
      hollow = hollow && (ParseNumber(table.cell(row, side + j)).value_or(0) == 0) == (i == j);
  }
  return named_alike || hollow;
}

struct PointsTable {
  tables::Sheet table;
  Header header;
};

// The first header with coordinates below it, or else the first header. A title may mention the
// columns too, but no numbers follow it.
struct FoundHeader {
  std::optional<Header> header;
  bool has_data = false;
};

absl::StatusOr<FoundHeader> FindHeader(const tables::Sheet& preview) {
  constexpr size_t kMostTitleRows = 30;
  FoundHeader found;
  for (size_t row = 0; row < std::min(preview.rows(), kMostTitleRows) && !found.has_data; ++row) {
    ASSIGN_OR_RETURN(const std::optional<Header> header, HeaderAt(preview, row));
    if (!header) continue;
    found.has_data =
        row + 1 < preview.rows() && IsCoordinate(preview.cell(row + 1, header->axes[0]));
    if (found.has_data || !found.header) found.header = header;
  }
  return found;
}

absl::StatusOr<PointsTable> FindPoints(std::string_view text, Checkpoint& checkpoint) {
  std::map<char, absl::StatusOr<FoundHeader>> headers;
  // A header that is refused is the right one too, and its refusal is the useful message.
  const auto fit_of = [&](const tables::Sheet& preview) -> tables::Fit {
    const auto& found = headers[preview.separator()] = FindHeader(preview);
    return {!found.ok() || found->header, !found.ok() || found->has_data};
  };
  ASSIGN_OR_RETURN(const char separator, tables::ChooseSeparator(text, fit_of, checkpoint));
  ASSIGN_OR_RETURN(const FoundHeader found, headers[separator]);
  if (!found.header) {
    return Invalid(
        "no header row has the columns x and y, or latitude and longitude; for a table of ",
        "distances, use the format matrix");
  }
  ASSIGN_OR_RETURN(tables::Sheet table, tables::Sheet::Parse(text, separator, checkpoint));
  return PointsTable{std::move(table), *found.header};
}

// The column's cells, or none if no more than that share differ. A shared name gets its stop's
// coordinates, which unlike its line stay the same when the rows are reordered.
absl::StatusOr<std::vector<std::string>> ReadNames(const tables::Sheet& table, const Header& header,
                                                   size_t column, double share,
                                                   Checkpoint& checkpoint) {
  const auto place_of = [&](size_t row) {
    return std::pair(table.cell(row, header.axes[0]), table.cell(row, header.axes[1]));
  };
  struct Use {
    size_t first_row;
    bool shared;
  };
  absl::flat_hash_map<std::string_view, Use> uses;
  for (size_t row = header.row + 1; row < table.rows(); ++row) {
    RETURN_IF_ERROR(checkpoint.Pass(150));
    const std::string_view name = table.cell(row, column);
    Use& use = uses.try_emplace(name, Use{row, name.empty()}).first->second;
    use.shared = use.shared || place_of(use.first_row) != place_of(row);
  }
  std::vector<std::string> names;
  const size_t distinct = uses.size() - uses.count("");
  if (static_cast<double>(distinct) <= share * (table.rows() - header.row - 1)) return names;
  absl::flat_hash_map<std::string, int> counts;
  for (size_t row = header.row + 1; row < table.rows(); ++row) {
    RETURN_IF_ERROR(checkpoint.Pass(300));
    ASSIGN_OR_RETURN(std::string name, table.Name(row, column));
    if (const auto [first, second] = place_of(row); uses.at(name).shared)
      absl::StrAppend(&name, name.empty() ? "(" : " (", std::string(first), " ",
                      std::string(second), ")");
    // The same stop may come twice, as a depot does at both ends.
    for (int count = ++counts[name]; count > 1; count = ++counts[name])
      absl::StrAppend(&name, " #", count);
    names.push_back(std::move(name));
  }
  return names;
}

struct Names {
  std::vector<std::string> names;
  std::optional<size_t> column;
};

// A column titled "name" comes first, then the likeliest that tells all stops apart, then the
// likeliest that tells most apart. The first column is the last resort.
absl::StatusOr<Names> ChooseNames(const tables::Sheet& table, const Header& header,
                                  Checkpoint& checkpoint) {
  constexpr double kAll = 1 - 1e-9;
  constexpr double kMost = 0.5;
  std::vector<std::pair<size_t, double>> tries;
  for (const size_t column : header.names) {
    const bool titled = Words(table.cell(header.row, column)) == std::vector<std::string>{"name"};
    tries.emplace_back(column, titled ? kMost : kAll);
  }
  for (const size_t column : header.names) tries.emplace_back(column, kMost);
  if (std::ranges::count(header.axes, 0) == 0) tries.emplace_back(0, kMost);
  for (const auto& [column, share] : tries) {
    ASSIGN_OR_RETURN(auto names, ReadNames(table, header, column, share, checkpoint));
    if (!names.empty()) return Names{std::move(names), column};
  }
  return Names();
}

absl::StatusOr<geometry::Point> ReadPoint(const tables::Sheet& table, const Header& header,
                                          size_t row, const tables::CellNumbers& numbers) {
  if (table.width(row) > table.width(header.row) && table.separator() == ',' &&
      tables::LooksNumeric(table.cell(row, table.width(header.row)))) {
    return table.Error(
        row, "has more cells than the header; put quotes around a cell that holds a comma");
  }
  geometry::Point point{};
  for (size_t axis = 0; axis < header.axes.size(); ++axis) {
    const std::string_view cell = table.cell(row, header.axes[axis]);
    const auto error = [&](const auto&... why) {
      return table.Error(row, "column ", Quoted(table.cell(header.row, header.axes[axis])), why...);
    };
    if (cell.empty()) return error(" is empty");
    const std::optional<Degrees> degrees = header.globe ? Degrees::Read(cell) : std::nullopt;
    if (degrees && std::string_view(axis == 0 ? "EW" : "NS").contains(degrees->hemisphere))
      return error(": ", Quoted(cell), " is a ", axis == 0 ? "longitude" : "latitude");
    const absl::StatusOr<double> number = degrees ? degrees->value : numbers.Read(cell);
    if (!number.ok()) return error(": ", number.status().message());
    if (const int most = axis == 0 ? 90 : 360; header.globe && std::abs(*number) > most) {
      return error(": ", NumberText(*number), " is not from -", most, " to ", most);
    }
    point[axis] = *number;
  }
  return point;
}

// Opening hours or loads would change the route, so the caller must hear that they didn't.
void NoteIgnoredColumns(const tables::Sheet& table, const Header& header,
                        std::optional<size_t> names, Checkpoint& checkpoint) {
  std::vector<std::string_view> ignored;
  for (size_t column = 0; column < table.width(header.row); ++column) {
    const std::string_view title = table.cell(header.row, column);
    if (column != names && !std::ranges::contains(header.axes, column) && !title.empty())
      ignored.push_back(title);
  }
  if (ignored.empty()) return;
  checkpoint.Note("the tour goes by distance alone, and ignores the column",
                  ignored.size() > 1 ? "s " : " ", QuotedList(ignored));
}

absl::StatusOr<Header> HeaderByOrder(const tables::Sheet& table, bool places) {
  Header header{.globe = places};
  for (size_t column = 0; column < table.width(0) && table.rows() > 1; ++column) {
    if (IsCoordinate(table.cell(1, column))) header.axes.push_back(column);
  }
  if (header.axes.size() < 2 || header.axes.size() > (places ? 2 : 3)) {
    return table.Error(0, "none are x and y, or latitude and longitude, and the first row has ",
                       header.axes.size(), " numbers to choose from");
  }
  // One title may be plain where the other isn't.
  const auto starts = [&](size_t axis, Titles titles) {
    return std::ranges::contains(Columns(table, 0, titles), header.axes[axis]);
  };
  if (places && (starts(0, {"longitude", "lon", "lng", "long"}) || starts(1, {"latitude", "lat"})))
    std::ranges::reverse(header.axes);
  FindNameColumns(table, header);
  return header;
}

absl::StatusOr<tour::Spec> ReadStops(const tables::Sheet& table, const Header& header,
                                     Checkpoint& checkpoint) {
  const size_t last = table.rows() - 1;
  if (last == header.row) return table.Error(last, "there are no stops under the header");
  if (IsMatrix(table, header))
    return table.Error(header.row, "this looks like a table of distances; use the format matrix");
  // It would pass for a distant stop.
  if (tables::CountTotalsRows(table, header.row + 1) > 0)
    return table.Error(last, "looks like a row of totals, not a stop; remove it");
  tables::CellNumbers numbers(table.separator(), /*small=*/header.globe);
  for (size_t row = header.row + 1; row < table.rows(); ++row) {
    RETURN_IF_ERROR(checkpoint.Pass(100));
    for (const size_t column : header.axes) numbers.Look(table.cell(row, column));
  }
  constexpr double kBytesPerStop = 250;  // Its point, and the tables that tell the names apart.
  RETURN_IF_ERROR(checkpoint.Reserve(kBytesPerStop * table.rows()));
  tour::Spec spec;
  spec.distances.metric =
      header.globe ? geometry::Metric::kGreatCircle : geometry::Metric::kEuclidean;
  spec.distances.size = table.rows() - header.row - 1;
  spec.distances.points.reserve(spec.distances.size);
  for (size_t row = header.row + 1; row < table.rows(); ++row) {
    RETURN_IF_ERROR(checkpoint.Pass(100));
    ASSIGN_OR_RETURN(spec.distances.points.emplace_back(), ReadPoint(table, header, row, numbers));
  }
  ASSIGN_OR_RETURN(Names names, ChooseNames(table, header, checkpoint));
  spec.names = std::move(names.names);
  NoteIgnoredColumns(table, header, names.column, checkpoint);
  return spec;
}

}  // namespace

absl::StatusOr<tour::Spec> ReadPoints(std::string_view text, Checkpoint& checkpoint) {
  ASSIGN_OR_RETURN(const PointsTable found, FindPoints(text, checkpoint));
  return ReadStops(found.table, found.header, checkpoint);
}

absl::StatusOr<tour::Spec> ReadPointColumns(const tables::Sheet& table, bool places,
                                            Checkpoint& checkpoint) {
  ASSIGN_OR_RETURN(const std::optional<Header> titled, HeaderAt(table, 0));
  if (titled && (titled->globe || !places)) return ReadStops(table, *titled, checkpoint);
  ASSIGN_OR_RETURN(Header header, titled ? *titled : HeaderByOrder(table, places));
  // On a map, x runs east.
  if (titled)
    header = {.globe = true, .axes = {header.axes[1], header.axes[0]}, .names = header.names};
  std::vector<std::string_view> titles;
  titles.reserve(header.axes.size());
  for (const size_t column : header.axes) titles.push_back(table.cell(0, column));
  checkpoint.Note("the columns ", QuotedList(titles), " are taken for ",
                  places              ? "latitude and longitude"
                  : titles.size() > 2 ? "x, y and z"
                                      : "x and y");
  return ReadStops(table, header, checkpoint);
}

absl::StatusOr<std::string> ReorderPoints(std::string_view text, const Values& route) {
  Checkpoint never;
  ASSIGN_OR_RETURN(const PointsTable found, FindPoints(text, never));
  const auto& [table, header] = found;
  std::string csv;
  const auto write = [&table = table, &header = header, &csv](size_t row) {
    std::vector<std::string_view> cells(std::max(table.width(row), table.width(header.row)));
    for (size_t column = 0; column < cells.size(); ++column)
      cells[column] = table.cell(row, column);
    csv += tables::CsvRow(cells, table.separator());
  };
  write(header.row);
  for (const int32_t stop : route) {
    if (stop < 0 || header.row + 1 + stop >= table.rows())
      return Invalid("the route doesn't fit the file");
    write(header.row + 1 + stop);
  }
  return csv;
}

}  // namespace harmonium::formats
