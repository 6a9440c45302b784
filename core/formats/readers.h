#pragma once

#include <memory>
#include <string_view>

#include "core/anneal/model.h"
#include "core/base/checkpoint.h"
#include "core/formats/tour/tour_files.h"

namespace harmonium::formats {

using ModelOrError = absl::StatusOr<std::shared_ptr<const Model>>;

// Reads a file in the named format. docs/formats.md describes each.
ModelOrError Read(std::string_view format, std::string_view bytes, Checkpoint& checkpoint,
                  const RouteChoices& route = {});

std::vector<std::string> Names();

// With its dot and in lower case, looking through .gz, .xz and .bz2.
std::string ExtensionOf(const std::string& file_name);

// The format that a file's extension settles.
absl::StatusOr<std::string> FormatOfName(const std::string& file_name);

ModelOrError ReadMaxCut(std::string_view text, Checkpoint& checkpoint);
ModelOrError ReadBiqMac(std::string_view text, Checkpoint& checkpoint);
ModelOrError ReadQubo(std::string_view text, Checkpoint& checkpoint);
ModelOrError ReadCnf(std::string_view text, Checkpoint& checkpoint);
ModelOrError ReadWcnf(std::string_view text, Checkpoint& checkpoint);
ModelOrError ReadOpb(std::string_view text, Checkpoint& checkpoint);
ModelOrError ReadColouring(std::string_view text, Checkpoint& checkpoint);
ModelOrError ReadWcsp(std::string_view text, Checkpoint& checkpoint);
ModelOrError ReadUai(std::string_view text, Checkpoint& checkpoint);
ModelOrError ReadQaplib(std::string_view text, Checkpoint& checkpoint);

}  // namespace harmonium::formats
