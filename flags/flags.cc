#include "flags/flags.h"

#include <algorithm>
#include <utility>

#include "CLI/CLI.hpp"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "core/base/status_macros.h"

namespace harmonium::flags {

Setter Text(std::string& value) {
  return [&value](const std::string& text) {
    value = text;
    return absl::OkStatus();
  };
}

Setter Number(std::function<void(double)> store) {
  return [store = std::move(store)](const std::string& text) {
    double number = 0;
    if (!absl::SimpleAtod(text, &number)) return Invalid("expected a number");
    store(number);
    return absl::OkStatus();
  };
}

Setter Integer(std::function<void(int32_t)> store) {
  return [store = std::move(store)](const std::string& text) {
    int32_t number = 0;
    if (!absl::SimpleAtoi(text, &number)) return Invalid("expected a whole number");
    store(number);
    return absl::OkStatus();
  };
}

// CLI11 alone would read 010 as octal, and -1 as a very large number.
Setter Count(uint64_t least, uint64_t most, std::function<void(uint64_t)> store) {
  return [least, most, store = std::move(store)](const std::string& text) {
    uint64_t count = 0;
    if (!absl::SimpleAtoi(text, &count) || count < least || count > most) {
      return Invalid("expected a whole number from ", least,
                     most == UINT64_MAX ? "" : absl::StrCat(" to ", most));
    }
    store(count);
    return absl::OkStatus();
  };
}

Setter Size(size_t& bytes) {
  return [&bytes](std::string text) {
    try {
      if (CLI::AsSizeValue(/*kb_is_1000=*/true)(text).empty() && absl::SimpleAtoi(text, &bytes))
        return absl::OkStatus();
    } catch (const CLI::ValidationError&) {  // NOLINT(bugprone-empty-catch): it is refused below.
    }
    return Invalid("expected a size, such as 500MB or 2GiB");
  };
}

Setter Time(absl::Duration least, absl::Duration most, std::function<void(absl::Duration)> store) {
  return [least, most, store = std::move(store)](const std::string& text) {
    absl::Duration time;
    if ((!absl::ParseDuration(text, &time) && !absl::ParseDuration(text + "s", &time)) ||
        time < least || time > most) {
      return Invalid("expected a time of at least ", absl::FormatDuration(least),
                     ", such as 500ms, 10s or 12h");
    }
    store(time);
    return absl::OkStatus();
  };
}

Flag Flag::Required() const { return Flag(option_->required()); }
Flag Flag::Repeated() const {
  return Flag(option_->multi_option_policy(CLI::MultiOptionPolicy::TakeAll));
}
Flag Flag::CommaSeparated() const { return Flag(option_->delimiter(',')).Repeated(); }
Flag Flag::Excludes(Flag other) const { return Flag(option_->excludes(other.option_)); }
Flag Flag::Usually(const std::string& value) const { return Flag(option_->default_str(value)); }

Flag Flag::FromEnvironment() const {
  const std::string name = absl::StrReplaceAll(option_->get_single_name(), {{"-", "_"}});
  return Flag(option_->envname("HARMONIUM_" + absl::AsciiStrToUpper(name)));
}

// The checks are in the setters. CLI11 2.4 passes over a variable that fails a validator of its
// own.
Flag Command::Add(const std::string& name, const std::string& type, Setter set,
                  const std::string& help) const {
  const CLI::callback_t take = [name, set = std::move(set)](const CLI::results_t& values) {
    for (const std::string& value : values) {
      if (const absl::Status status = set(value); !status.ok())
        throw CLI::ValidationError(name, std::string(status.message()));
    }
    return true;
  };
  return Flag(app_->add_option(name, take, help)->type_name(type));
}

Flag Command::AddSwitch(const std::string& name, bool& value, const std::string& help) const {
  return Flag(app_->add_flag(name, value, help));
}

Flag Command::AddChoice(const std::string& name, std::vector<std::string> words,
                        std::function<void(size_t)> store, const std::string& help) const {
  const std::string list = "{" + absl::StrJoin(words, ",") + "}";
  const auto set = [list, words = std::move(words),
                    store = std::move(store)](const std::string& text) {
    const auto found = std::ranges::find(words, absl::AsciiStrToLower(text));
    if (found == words.end()) return Invalid(text, " not in ", list);
    store(found - words.begin());
    return absl::OkStatus();
  };
  return Add(name, list, set, help);
}

void Command::StartGroup(const std::string& heading) const {
  app_->option_defaults()->group(heading);
}

Command Command::AddCommand(const std::string& name, const std::string& help) const {
  app_->require_subcommand(1);
  return Command(app_->add_subcommand(name, help));
}

void Command::OnParsed(std::function<absl::Status()> check) const {
  app_->callback([check = std::move(check)] {
    if (const absl::Status status = check(); !status.ok())
      throw CLI::ValidationError(std::string(status.message()));
  });
}

Program::Program(const std::string& name, const std::string& description)
    : app_(std::make_unique<CLI::App>(description, name)) {
  app_->set_version_flag("--version", HARMONIUM_VERSION);
}

Program::~Program() = default;

std::optional<int> Program::Parse(int argc, char** argv) {
  constexpr int kWrongUsage = 2;
  try {
    app_->parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app_->exit(error) == 0 ? 0 : kWrongUsage;
  }
  return std::nullopt;
}

}  // namespace harmonium::flags
