#include "core/formats/readers.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "core/base/text.h"
#include "core/formats/lines.h"

namespace harmonium::formats {
namespace {

template <ModelOrError (*kRead)(std::string_view, Checkpoint&)>
ModelOrError Plain(std::string_view text, const RouteChoices& route, Checkpoint& checkpoint) {
  RETURN_IF_ERROR(route.ExpectNone());
  return kRead(text, checkpoint);
}

template <absl::StatusOr<tour::Spec> (*kRead)(std::string_view, Checkpoint&)>
ModelOrError Route(std::string_view text, const RouteChoices& route, Checkpoint& checkpoint) {
  ASSIGN_OR_RETURN(tour::Spec spec, kRead(text, checkpoint));
  RETURN_IF_ERROR(route.ApplyTo(spec));
  return tour::TourModel::Create(std::move(spec), checkpoint);
}

struct Format {
  std::string_view name;
  std::array<std::string_view, 3> extensions;  // Besides its own name.
  ModelOrError (*read)(std::string_view text, const RouteChoices& route, Checkpoint& checkpoint);
};

constexpr auto kFormats = std::to_array<Format>({
    {"maxcut", {"mc", "rud", "rudy"}, Plain<ReadMaxCut>},
    {"biqmac", {"sparse"}, Plain<ReadBiqMac>},
    {"qubo", {}, Plain<ReadQubo>},
    {"cnf", {}, Plain<ReadCnf>},
    {"wcnf", {}, Plain<ReadWcnf>},
    {"opb", {}, Plain<ReadOpb>},
    {"col", {}, Plain<ReadColouring>},
    {"wcsp", {}, Plain<ReadWcsp>},
    {"qaplib", {"dat", "qap"}, Plain<ReadQaplib>},
    {"uai", {}, Plain<ReadUai>},
    {"tsplib", {"tsp", "atsp"}, Route<ReadTsplib>},
    {"points", {"csv", "tsv"}, Route<ReadPoints>},
    {"matrix", {}, Route<ReadMatrix>},
    {"json", {}, nullptr},  // It is a message, so the server reads it.
});

}  // namespace

std::vector<std::string> Names() {
  std::vector<std::string> names;
  names.reserve(kFormats.size());
  for (const Format& format : kFormats) names.emplace_back(format.name);
  return names;
}

std::string ExtensionOf(const std::string& file_name) {
  const std::filesystem::path name = absl::AsciiStrToLower(file_name);
  const std::string last = name.extension();
  return (last == ".gz" || last == ".xz" || last == ".bz2" ? name.stem() : name).extension();
}

absl::StatusOr<std::string> FormatOfName(const std::string& file_name) {
  const std::string dotted = ExtensionOf(file_name);
  const std::string extension = dotted.empty() ? "" : dotted.substr(1);
  for (const Format& format : kFormats) {
    if (!extension.empty() &&
        (format.name == extension || std::ranges::contains(format.extensions, extension)))
      return std::string(format.name);
  }
  constexpr size_t kLongestName = 255;
  return Invalid("the name ", Printable(file_name, kLongestName),
                 " doesn't tell the format; give one of ", absl::StrJoin(Names(), ", "));
}

ModelOrError Read(std::string_view format, std::string_view bytes, Checkpoint& checkpoint,
                  const RouteChoices& route) {
  ASSIGN_OR_RETURN(const std::string_view text, PlainText(bytes));
  const auto* known = std::ranges::find(kFormats, format, &Format::name);
  if (known != kFormats.end() && known->read != nullptr)
    return known->read(text, route, checkpoint);
  return Invalid("format ", Quoted(format), " is unknown; the formats are ",
                 absl::StrJoin(Names(), ", "));
}

}  // namespace harmonium::formats
