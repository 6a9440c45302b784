#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "harmonium/v1/service.pb.h"

// What the service makes of files' names, for a front end that must know before it calls.
namespace harmonium::service {

std::vector<std::string> FormatNames();
absl::StatusOr<std::string> FormatOfName(const std::string& name);

// With its dot and in lower case, looking through .gz, .xz and .bz2.
std::string ExtensionOf(const std::string& name);

// The format of the request's query file. Beside a UAI network, bare numbers are evidence, unless
// the file's name says that they are a table.
std::string QueryFormat(const v1::CompleteRequest& request);

}  // namespace harmonium::service
