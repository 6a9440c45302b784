#include "core/formats/lines.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "core/base/text.h"

namespace harmonium::formats {

void Lines::SkipLine() {
  at_ = std::find_if(at_, end_, IsLineEnd);
  if (at_ != end_) at_ += std::string_view(at_, end_).starts_with("\r\n") ? 2 : 1;
}

bool Lines::Next() {
  for (;;) {
    if (line_ > 0) SkipLine();
    if (!Continues() || at_ == end_) return false;
    ++line_;
    if (!AtLineEnd() && std::ranges::find(comments_, *at_) == comments_.end()) return true;
  }
}

absl::Status Lines::Located(const absl::Status& status) const {
  if (!absl::IsInvalidArgument(status)) return status;
  const absl::string_view message = status.message();
  const size_t space = message.find(' ');
  return Error(message.substr(space == message.find(": ") + 1 ? space + 1 : 0));
}

std::string_view Lines::PeekRest() {
  AtLineEnd();
  const char* end = std::find_if(at_, end_, IsLineEnd);
  while (end != at_ && IsBlank(end[-1])) --end;
  return {at_, end};
}

std::string_view Lines::Word() {
  AtLineEnd();
  const char* start = at_;
  at_ = std::find_if(at_, end_, [this](char c) { return IsBlank(c) || EndsContent(c); });
  return {start, at_};
}

bool Lines::Take(std::string_view keyword) {
  if (AtLineEnd() || absl::ascii_tolower(*at_) != keyword.front()) return false;
  const char* start = at_;
  if (std::ranges::equal(Word(), keyword, {}, absl::ascii_tolower)) return true;
  at_ = start;
  return false;
}

absl::StatusOr<uint64_t> Lines::UnsignedInAnyForm(const char* what) {
  const std::string_view word = Word();
  uint64_t value = 0;
  if (absl::SimpleAtoi({word.data(), word.size()}, &value)) return value;
  return Error(what, " must be a whole number from 0 to 2^64 − 1, not ", Quoted(word));
}

absl::StatusOr<double> Lines::NumberInAnyForm(std::string_view what) {
  const std::string_view word = Word();
  if (word.empty()) return Error(std::string(what), " is missing");
  absl::StatusOr<double> number = ParseNumber(word);
  if (!number.ok()) return Error(std::string(what), " ", number.status().message());
  return number;
}

absl::StatusOr<int64_t> Lines::IntegerInAnyForm(std::string_view what, int64_t least,
                                                int64_t most) {
  ASSIGN_OR_RETURN(const double number, NumberInAnyForm(what));
  if (number != std::floor(number) || number < static_cast<double>(least) ||
      number > static_cast<double>(most)) {
    return Error(std::string(what), " must be a whole number from ", least, " to ", most, ", not ",
                 NumberText(number));
  }
  return static_cast<int64_t>(number);
}

absl::Status Lines::UnexpectedWord() { return Error("unexpected ", Quoted(Word()), " at the end"); }

}  // namespace harmonium::formats
