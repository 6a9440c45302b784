#include "client/cli/flags.h"

#include <filesystem>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "core/base/text.h"
#include "google/protobuf/util/time_util.h"

namespace harmonium::cli {

CLI::Option* AddDuration(CLI::App& command, const std::string& flag,
                         const std::function<google::protobuf::Duration*()>& field,
                         const std::string& help) {
  const auto set = [=](const std::string& text) {
    absl::Duration duration;
    if ((!absl::ParseDuration(text, &duration) && !absl::ParseDuration(text + "s", &duration)) ||
        duration <= absl::ZeroDuration() || duration > absl::Hours(24 * 365)) {
      throw CLI::ValidationError(flag, "expected a time above zero, such as 500ms, 10s or 2m");
    }
    *field() =
        google::protobuf::util::TimeUtil::NanosecondsToDuration(absl::ToInt64Nanoseconds(duration));
  };
  return command.add_option_function<std::string>(flag, set, help)->type_name("TIME");
}

// CLI11 alone would read 010 as octal, and -1 as a very large number.
CLI::Option* AddCount(CLI::App& command, const std::string& flag, uint64_t least, uint64_t most,
                      const std::function<void(uint64_t)>& store, const std::string& help) {
  const auto set = [=](const std::string& text) {
    uint64_t count = 0;
    if (!absl::SimpleAtoi(text, &count) || count < least || count > most) {
      throw CLI::ValidationError(
          flag, absl::StrCat("expected a whole number from ", least,
                             most == UINT64_MAX ? "" : absl::StrCat(" to ", most)));
    }
    store(count);
  };
  return command.add_option_function<std::string>(flag, set, help)->type_name("N");
}

CLI::Option* AddPairs(CLI::App& command, const std::string& flag, Pairs& pairs,
                      const std::string& help) {
  const auto set = [flag, &pairs](const std::string& text) {
    const size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos || !IsUtf8(text))
      throw CLI::ValidationError(flag, "expected NAME=VALUE");
    if (!pairs.insert({text.substr(0, equals), text.substr(equals + 1)}).second)
      throw CLI::ValidationError(flag, text.substr(0, equals) + " is given twice");
  };
  return command.add_option(flag)
      ->description(help)
      ->each(set)
      ->type_name("NAME=VALUE")
      ->expected(1)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void AddMissing(CLI::App& command, std::vector<std::string>& markers) {
  command.add_option("--missing", markers, "Cells that mean a gap, such as NA or ?")
      ->type_name("TEXT")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void RefuseOverwriting(const std::vector<std::string>& inputs,
                       const std::vector<std::string>& outputs) {
  for (const std::string& output : outputs) {
    for (const std::string& input : inputs) {
      if (std::error_code ignored; std::filesystem::equivalent(output, input, ignored))
        throw CLI::ValidationError(output, "is an input, and would be overwritten");
    }
  }
}

}  // namespace harmonium::cli
