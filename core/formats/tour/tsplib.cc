// Reinelt's TSPLIB 95 format, for the types TSP and ATSP.

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "absl/strings/ascii.h"
#include "core/base/text.h"
#include "core/formats/lines.h"
#include "core/formats/tour/tour_files.h"

namespace harmonium::formats {
namespace {

using geometry::Metric;

struct WeightType {
  std::string_view name;
  Metric metric;
  size_t axes;
};

constexpr auto kWeightTypes = std::to_array<WeightType>({
    {"EXPLICIT", Metric::kMatrix, 0},
    {"EUC_2D", Metric::kRoundedEuclidean, 2},
    {"EUC_3D", Metric::kRoundedEuclidean, 3},
    {"MAN_2D", Metric::kManhattan, 2},
    {"MAN_3D", Metric::kManhattan, 3},
    {"MAX_2D", Metric::kMaximum, 2},
    {"MAX_3D", Metric::kMaximum, 3},
    {"CEIL_2D", Metric::kCeiledEuclidean, 2},
    {"ATT", Metric::kPseudoEuclidean, 2},
    {"GEO", Metric::kGeographic, 2},
});

// Which entries each row lists. One triangle by columns is the other triangle by rows.
struct MatrixLayout {
  std::string_view name;
  bool lower;
  bool diagonal;
  bool upper;
};

constexpr auto kLayouts = std::to_array<MatrixLayout>({
    {"FULL_MATRIX", true, true, true},
    {"UPPER_ROW", false, false, true},
    {"LOWER_ROW", true, false, false},
    {"UPPER_DIAG_ROW", false, true, true},
    {"LOWER_DIAG_ROW", true, true, false},
    {"UPPER_COL", true, false, false},
    {"LOWER_COL", false, false, true},
    {"UPPER_DIAG_COL", true, true, false},
    {"LOWER_DIAG_COL", false, true, true},
});

// The first word, in capitals.
std::string Keyword(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t:")));
  return absl::AsciiStrToUpper(std::string(text.substr(0, text.find_first_of(" \t:"))));
}

class TsplibReader {
 public:
  TsplibReader(std::string_view text, Checkpoint& checkpoint)
      : lines_(text, "#", checkpoint), checkpoint_(checkpoint) {}

  absl::StatusOr<tour::Spec> Read() {
    while (lines_.Next()) {
      const std::string_view line = lines_.PeekRest();
      const std::string key = Keyword(line);
      if (key == "EOF") break;
      if (key.ends_with("_SECTION")) {
        lines_.Word();
        if (lines_.PeekRest().starts_with(':')) lines_.Word();
        RETURN_IF_ERROR(ReadSection(key));
      } else {
        RETURN_IF_ERROR(ReadSetting(key, Keyword(line.substr(key.size()))));
      }
    }
    RETURN_IF_ERROR(lines_.status());
    if (!has_distances_) {
      const bool matrix = type_ != nullptr && type_->metric == Metric::kMatrix;
      return lines_.Error("the file has no ",
                          matrix ? "EDGE_WEIGHT_SECTION" : "NODE_COORD_SECTION");
    }
    RETURN_IF_ERROR(Renumber());
    return std::move(spec_);
  }

 private:
  // Only the whole file shows whether it numbers its nodes from 0 or from 1.
  absl::Status Renumber() {
    const uint32_t first = spec_.first_number;
    for (auto& [from, to] : spec_.required) {
      if (std::min(from, to) < first || std::max(from, to) - first >= size_)
        return Invalid("FIXED_EDGES_SECTION: the edge ", from, " ", to,
                       " has a node that isn't listed");
      from -= first;
      to -= first;
    }
    if (first != 0) return absl::OkStatus();
    checkpoint_.Note("the nodes are numbered from 0, and keep those numbers as their names");
    for (int64_t node = 0; node < size_; ++node) spec_.names.push_back(std::to_string(node));
    return absl::OkStatus();
  }

  template <typename Entry, size_t kCount>
  absl::StatusOr<const Entry*> Lookup(const std::array<Entry, kCount>& entries,
                                      const std::string& key, const std::string& value) const {
    const auto* found = std::ranges::find(entries, value, &Entry::name);
    if (found == entries.end()) return lines_.Error(key, " ", Quoted(value), " is not supported");
    return found;
  }

  absl::Status ReadSetting(const std::string& key, const std::string& value) {
    if (has_distances_ && (key == "DIMENSION" || key == "EDGE_WEIGHT_TYPE")) {
      return lines_.Error(key, " must come before the sections");
    }
    if (key == "TYPE") {
      if (value != "TSP" && value != "ATSP")
        return lines_.Error("TYPE ", Quoted(value), " is not TSP or ATSP");
      spec_.directed = value == "ATSP";
    } else if (key == "DIMENSION") {
      const double size = ParseNumber(value).value_or(-1);
      if (size < 0 || size > tour::kMostStops || size != std::floor(size)) {
        return lines_.Error("DIMENSION must be a whole number from 0 to ", tour::kMostStops);
      }
      size_ = static_cast<int64_t>(size);
    } else if (key == "EDGE_WEIGHT_TYPE") {
      ASSIGN_OR_RETURN(type_, Lookup(kWeightTypes, key, value));
    } else if (key == "EDGE_WEIGHT_FORMAT" && value != "FUNCTION") {
      ASSIGN_OR_RETURN(layout_, Lookup(kLayouts, key, value));
    } else if (key.empty() || !absl::ascii_isalpha(key.front())) {
      return lines_.Error("expected a keyword, not ", Quoted(key),
                          "; is there more data than DIMENSION says?");
    }
    return absl::OkStatus();
  }

  absl::Status ReadSection(const std::string& name) {
    if (size_ < 0) return lines_.Error("DIMENSION must come before the sections");
    if (type_ == nullptr) return lines_.Error("EDGE_WEIGHT_TYPE must come before the sections");
    const bool matrix = type_->metric == Metric::kMatrix;
    if (name == "FIXED_EDGES_SECTION") return ReadFixedEdges();
    if (name == "DISPLAY_DATA_SECTION" || (name == "NODE_COORD_SECTION" && matrix)) {
      for (int64_t k = 0; k < size_ && lines_.Next();) ++k;  // Only for drawing.
      return absl::OkStatus();
    }
    if (name != (matrix ? "EDGE_WEIGHT_SECTION" : "NODE_COORD_SECTION") || has_distances_) {
      return lines_.Error(Quoted(name), " is not supported here");
    }
    has_distances_ = true;
    spec_.distances.metric = type_->metric;
    spec_.distances.size = size_;
    spec_.directed = spec_.directed && matrix;
    return matrix ? ReadWeights() : ReadCoordinates();
  }

  absl::Status TooFew(const char* what, size_t count) const {
    return lines_.Error("there are fewer than the ", count, " ", what, " that DIMENSION calls for");
  }

  bool SeekNumber() { return lines_.SeekWord() && !lines_.AtLetter(); }

  absl::Status ReadCoordinates() {
    if (static_cast<size_t>(size_) > lines_.bytes_left() / 6 + 1) return TooFew("nodes", size_);
    std::vector<geometry::Point>& points = spec_.distances.points;
    points.resize(size_ + 1);
    std::vector<bool> seen(size_ + 1);
    for (int64_t k = 0; k < size_; ++k) {
      if (!SeekNumber()) return TooFew("nodes", size_);
      ASSIGN_OR_RETURN(const int64_t node, lines_.Integer("the node number", 0, size_));
      if (seen[node]) return lines_.Error("node ", node, " is listed twice");
      seen[node] = true;
      if (seen.front() && seen.back())
        return lines_.Error("the nodes must be numbered from 1 to ", size_, ", or from 0 to ",
                            size_ - 1);
      for (size_t axis = 0; axis < type_->axes; ++axis) {
        ASSIGN_OR_RETURN(points[node][axis], lines_.Number("a coordinate"));
      }
      RETURN_IF_ERROR(lines_.ExpectLineEnd());
    }
    spec_.first_number = seen.front() ? 0 : 1;
    points.erase(seen.front() ? points.end() - 1 : points.begin());
    return absl::OkStatus();
  }

  absl::Status ReadWeights() {
    if (layout_ == nullptr) return lines_.Error("EDGE_WEIGHT_FORMAT must come before the weights");
    if (size_ > tour::kMostMatrixStops)
      return lines_.Error("a matrix may have at most ", tour::kMostMatrixStops, " stops");
    const auto size = static_cast<size_t>(size_);
    const bool full = layout_->lower && layout_->upper;
    const size_t count = full ? size * size : size * (layout_->diagonal ? size + 1 : size - 1) / 2;
    if (count > lines_.bytes_left() / 2 + 1) return TooFew("weights", count);
    std::vector<double>& matrix = spec_.distances.matrix;
    matrix.resize(size * size);
    const size_t skip = layout_->diagonal ? 0 : 1;
    for (size_t i = 0; i < size; ++i) {
      for (size_t j = layout_->lower ? 0 : i + skip; j < (layout_->upper ? size : i + 1 - skip);
           ++j) {
        if (!SeekNumber()) return TooFew("weights", count);
        ASSIGN_OR_RETURN(matrix[i * size + j], lines_.Number("a weight"));
        if (!full) matrix[j * size + i] = matrix[i * size + j];
      }
    }
    return lines_.ExpectLineEnd();
  }

  absl::Status ReadFixedEdges() {
    for (;;) {
      if (!SeekNumber()) break;
      ASSIGN_OR_RETURN(const int64_t from, lines_.Integer("a node number", -1, size_));
      if (from == -1) return absl::OkStatus();
      ASSIGN_OR_RETURN(const int64_t to, lines_.Integer("the edge's other node", 0, size_));
      if (from == to) return lines_.Error("an edge joins two different nodes");
      spec_.required.emplace_back(from, to);
    }
    return lines_.Error("FIXED_EDGES_SECTION must end with -1");
  }

  Lines lines_;
  Checkpoint& checkpoint_;
  tour::Spec spec_;
  int64_t size_ = -1;
  const WeightType* type_ = nullptr;
  const MatrixLayout* layout_ = nullptr;
  bool has_distances_ = false;
};

}  // namespace

absl::StatusOr<tour::Spec> ReadTsplib(std::string_view text, Checkpoint& checkpoint) {
  return TsplibReader(text, checkpoint).Read();
}

}  // namespace harmonium::formats
