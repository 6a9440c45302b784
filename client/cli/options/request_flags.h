#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "client/cli/commands/command.h"
#include "flags/flags.h"
#include "harmonium/v1/service.pb.h"

namespace harmonium::cli {

// The flags that describe a problem and how to solve it.
class RequestFlags {
 public:
  // This object must stay in place until the flags are parsed.
  void Declare(flags::Command command);

  // Call after parsing. An error is wrong usage.
  absl::Status Settle();

  // Names the files in an error that is about one of them.
  absl::Status AboutFiles(const absl::Status& status) const;

  // Reads the files that the flags name.
  absl::StatusOr<v1::SolveRequest> ToRequest() const;

  const std::string& path() const { return path_; }

 private:
  void DeclareLimits(flags::Command command);
  void DeclareMethod(flags::Command command);

  std::string path_;
  std::string format_;
  std::string warm_start_path_;
  bool open_ = false;
  std::string start_;
  std::string end_;
  v1::SolveOptions options_;
};

}  // namespace harmonium::cli
