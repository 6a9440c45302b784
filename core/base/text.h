#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "core/base/checkpoint.h"

namespace harmonium {

bool IsUtf8(std::string_view text);

// The text without its byte-order mark. Refuses what is not 8-bit text, such as UTF-16.
absl::StatusOr<std::string_view> PlainText(std::string_view bytes);

// A finite number. Refuses an integer that a double can't hold exactly.
absl::StatusOr<double> ParseNumber(std::string_view word);

// Any bytes as valid UTF-8 on one line: escaped, and cut between two characters if they are long.
std::string Printable(std::string_view text, size_t longest);

// A caller's text made fit for a message: printable, short and in quotes.
std::string Quoted(std::string_view text);

// As in: "a", "b" and "c". Of a long list, only the first few are shown.
std::string QuotedList(const std::vector<std::string_view>& texts);

// The shortest text that reads back as the same number, with an exponent only if it is extreme.
std::string NumberText(double number);

// Names are optional. Where given there are `count` of them, none empty and none repeated.
absl::Status CheckNames(const std::vector<std::string>& names, size_t count,
                        Checkpoint& checkpoint);

}  // namespace harmonium
