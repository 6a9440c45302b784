#pragma once

#include <string>
#include <string_view>

#include "core/formats/readers.h"
#include "harmonium/v1/problem.pb.h"

namespace harmonium::convert {

// Of a ProblemFile or a ModelFile.
template <typename File>
std::string_view ContentOf(const File& file) {
  return file.has_text() ? file.text() : file.data();
}

// Each is the format that is given, or else the one that the file's name tells.

inline absl::StatusOr<std::string> FormatOf(const v1::ProblemFile& file) {
  if (!file.format().empty() || file.name().empty()) return file.format();
  return formats::FormatOfName(file.name());
}

inline std::string ModelFormatOf(const v1::ModelFile& file) {
  if (!file.format().empty() || file.name().empty()) return file.format();
  const std::string format = formats::FormatOfName(file.name()).value_or("");
  return format == "uai" || format == "json" ? format : "csv";
}

}  // namespace harmonium::convert
