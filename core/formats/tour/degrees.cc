#include "core/formats/tour/degrees.h"

#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/formats/lines.h"

namespace harmonium::formats {
namespace {

constexpr double kPartsPerUnit = 60;

// Degrees, and perhaps minutes and seconds. Only the last may have a fraction.
std::optional<double> Join(const std::vector<std::string>& parts) {
  if (parts.empty() || parts.size() > 3) return std::nullopt;
  double sum = 0;
  for (size_t k = 0; k < parts.size(); ++k) {
    const double part = ParseNumber(parts[k]).value_or(-1);
    if (part < 0 || (k > 0 && part >= kPartsPerUnit)) return std::nullopt;
    if (k + 1 < parts.size() && part != std::floor(part)) return std::nullopt;
    sum += part / std::pow(kPartsPerUnit, k);
  }
  return sum;
}

}  // namespace

std::optional<Degrees> Degrees::Read(std::string_view cell) {
  // Most cells are plain numbers.
  if (cell.find_first_not_of("0123456789.,+-") == std::string_view::npos) return std::nullopt;
  const auto is_hemisphere = [](char c) {
    return std::string_view("NSEW").contains(absl::ascii_toupper(c));
  };
  char hemisphere = 0;
  if (is_hemisphere(cell.back()) || is_hemisphere(cell.front())) {
    const bool last = is_hemisphere(cell.back());
    hemisphere = absl::ascii_toupper(last ? cell.back() : cell.front());
    cell = cell.substr(last ? 0 : 1, cell.size() - 1);
  }
  std::string text = absl::StrReplaceAll(
      std::string(cell), {{",", "."}, {"−", "-"}, {"\u00a0", " "}, {"\u202f", " "}});
  const int marks = absl::StrReplaceAll({{"°", " "},
                                         {"º", " "},
                                         {"′", " "},
                                         {"″", " "},
                                         {"’", " "},
                                         {"”", " "},
                                         {"'", " "},
                                         {"\"", " "},
                                         {":", " "}},
                                        &text);
  if (marks == 0 && hemisphere == 0) return std::nullopt;
  // A sign beside a hemisphere could mean either side, so it stays in and fails the reading.
  const bool minus = hemisphere == 0 && text.starts_with('-');
  const std::optional<double> size =
      Join(absl::StrSplit(text.substr(minus ? 1 : 0), ' ', absl::SkipEmpty()));
  if (!size) return std::nullopt;
  return Degrees{minus || hemisphere == 'S' || hemisphere == 'W' ? -*size : *size, hemisphere};
}

}  // namespace harmonium::formats
