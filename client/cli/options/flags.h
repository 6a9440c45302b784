#pragma once

// Kinds of flag that several commands have.

#include <functional>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "flags/flags.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/duration.pb.h"
#include "google/protobuf/map.h"

namespace harmonium::cli {

using Pairs = google::protobuf::Map<std::string, std::string>;

flags::Flag AddDuration(flags::Command command, const std::string& flag,
                        const std::function<google::protobuf::Duration*()>& field,
                        const std::string& help);
flags::Flag AddCount(flags::Command command, const std::string& flag, uint64_t least, uint64_t most,
                     const std::function<void(uint64_t)>& store, const std::string& help);
flags::Flag AddText(flags::Command command, const std::string& flag, const std::string& type,
                    std::string& value, const std::string& help);

// NAME=VALUE, any number of times.
flags::Flag AddPairs(flags::Command command, const std::string& flag, Pairs& pairs,
                     const std::string& help);
void AddMissing(flags::Command command, std::vector<std::string>& markers);

// A file to write, which is refused at once if it couldn't be.
void AddOutput(flags::Command command, const std::string& flag, const std::string& type,
               std::string& path, const std::string& help);

// An error if one of the outputs is the same file as an input.
absl::Status RefuseOverwriting(const std::vector<std::string>& inputs,
                               const std::vector<std::string>& outputs);

// Offers an enum's values by their names, in lower case and without the prefix that all share.
template <typename Enum>
void AddChoice(flags::Command command, const std::string& flag,
               const std::function<void(Enum)>& store, const std::string& help) {
  const auto* descriptor = google::protobuf::GetEnumDescriptor<Enum>();
  std::vector<std::string> words;
  for (int k = 1; k < descriptor->value_count(); ++k) {
    const std::string name = absl::AsciiStrToLower(descriptor->value(k)->name());
    words.push_back(absl::StrReplaceAll(name.substr(name.find('_') + 1), {{"_", "-"}}));
  }
  const auto choose = [=](size_t place) {
    store(static_cast<Enum>(descriptor->value(static_cast<int>(place) + 1)->number()));
  };
  command.AddChoice(flag, words, choose, help);
}

}  // namespace harmonium::cli
