#pragma once

// Command-line flags, for both programs. CLI11 does the work, and takes over ten seconds to
// compile, so flags.cc alone includes it.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace harmonium::flags {

// Takes one value of a flag. An error is wrong usage, and is shown after the flag's name.
using Setter = std::function<absl::Status(const std::string&)>;

Setter Text(std::string& value);
Setter Number(std::function<void(double)> store);
Setter Integer(std::function<void(int32_t)> store);
Setter Count(uint64_t least, uint64_t most, std::function<void(uint64_t)> store);
Setter Size(size_t& bytes);  // Such as 500MB or 2GiB.
Setter Time(absl::Duration least, absl::Duration most, std::function<void(absl::Duration)> store);

// A handle on a declared flag.
class Flag {
 public:
  explicit Flag(CLI::Option* option) : option_(option) {}

  Flag Required() const;
  Flag Repeated() const;
  Flag CommaSeparated() const;  // And repeated.
  Flag Excludes(Flag other) const;
  Flag Usually(const std::string& value) const;  // For the help.

  // Where it is not given, --some-flag is read from HARMONIUM_SOME_FLAG.
  Flag FromEnvironment() const;

 private:
  CLI::Option* option_;
};

// A handle on the program, or on one of its commands. Whatever a setter refers to must stay in
// place until the flags are parsed.
class Command {
 public:
  explicit Command(CLI::App* app) : app_(app) {}

  // `name` has dashes for a flag, and none for a positional argument. `type` is for the help.
  Flag Add(const std::string& name, const std::string& type, Setter set,
           const std::string& help) const;
  Flag AddSwitch(const std::string& name, bool& value, const std::string& help) const;

  // Takes one of the words, in any letter case, and stores its position.
  Flag AddChoice(const std::string& name, std::vector<std::string> words,
                 std::function<void(size_t)> store, const std::string& help) const;

  // The heading in the help for the flags that are added from now on.
  void StartGroup(const std::string& heading) const;

  // One of the commands that are added must be chosen.
  Command AddCommand(const std::string& name, const std::string& help) const;

  // Called if this command is chosen, after the setters. An error is wrong usage.
  void OnParsed(std::function<absl::Status()> check) const;

 private:
  CLI::App* app_;
};

class Program {
 public:
  Program(const std::string& name, const std::string& description);
  ~Program();

  Command root() const { return Command(app_.get()); }

  // Where the program is to end at once, as after --help or wrong usage, returns its exit status.
  std::optional<int> Parse(int argc, char** argv);

 private:
  std::unique_ptr<CLI::App> app_;
};

}  // namespace harmonium::flags
