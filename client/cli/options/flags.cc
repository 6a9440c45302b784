#include "client/cli/options/flags.h"

#include <filesystem>

#include "client/cli/output/output_file.h"
#include "core/base/text.h"
#include "google/protobuf/util/time_util.h"

namespace harmonium::cli {

flags::Flag AddDuration(flags::Command command, const std::string& flag,
                        const std::function<google::protobuf::Duration*()>& field,
                        const std::string& help) {
  const auto store = [field](absl::Duration time) {
    *field() =
        google::protobuf::util::TimeUtil::NanosecondsToDuration(absl::ToInt64Nanoseconds(time));
  };
  return command.Add(flag, "TIME", flags::Time(absl::Nanoseconds(1), absl::Hours(24 * 365), store),
                     help);
}

flags::Flag AddCount(flags::Command command, const std::string& flag, uint64_t least, uint64_t most,
                     const std::function<void(uint64_t)>& store, const std::string& help) {
  return command.Add(flag, "N", flags::Count(least, most, store), help);
}

flags::Flag AddText(flags::Command command, const std::string& flag, const std::string& type,
                    std::string& value, const std::string& help) {
  return command.Add(flag, type, flags::Text(value), help);
}

flags::Flag AddPairs(flags::Command command, const std::string& flag, Pairs& pairs,
                     const std::string& help) {
  const auto set = [&pairs](const std::string& text) {
    const size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos || !IsUtf8(text))
      return Invalid("expected NAME=VALUE");
    if (!pairs.insert({text.substr(0, equals), text.substr(equals + 1)}).second)
      return Invalid(text.substr(0, equals), " is given twice");
    return absl::OkStatus();
  };
  return command.Add(flag, "NAME=VALUE", set, help).Repeated();
}

void AddMissing(flags::Command command, std::vector<std::string>& markers) {
  const auto add = [&markers](const std::string& marker) {
    markers.push_back(marker);
    return absl::OkStatus();
  };
  command.Add("--missing", "TEXT", add, "Cells that mean a gap, such as NA or ?").CommaSeparated();
}

void AddOutput(flags::Command command, const std::string& flag, const std::string& type,
               std::string& path, const std::string& help) {
  command.Add(
      flag, type, [&path](const std::string& text) { return CheckWritable(path = text); }, help);
}

absl::Status RefuseOverwriting(const std::vector<std::string>& inputs,
                               const std::vector<std::string>& outputs) {
  for (const std::string& output : outputs) {
    for (const std::string& input : inputs) {
      if (std::error_code ignored; std::filesystem::equivalent(output, input, ignored))
        return Invalid(output, ": is an input, and would be overwritten");
    }
  }
  return absl::OkStatus();
}

}  // namespace harmonium::cli
