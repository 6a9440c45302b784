#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "core/base/checkpoint.h"
#include "core/base/text.h"

namespace harmonium::formats {

// Reads a text by lines and words. Any line ending does, blank lines are skipped, and words are
// separated by spaces or tabs. Every error names the line.
class Lines {
 public:
  // Lines that start with one of the `comments` characters are skipped.
  Lines(std::string_view text, std::string_view comments, Checkpoint& checkpoint)
      : at_(text.data()), end_(at_ + text.size()), comments_(comments), checkpoint_(checkpoint) {}

  // Lets this character start a comment anywhere in a line.
  void AllowRemarks(char mark) { remark_ = mark; }

  // Moves to the next line with a word on it. False at the end, or when the load is interrupted;
  // check status() then.
  bool Next();
  const absl::Status& status() const { return status_; }

  bool AtLineEnd() {
    while (at_ != end_ && IsBlank(*at_)) ++at_;
    return at_ == end_ || EndsContent(*at_);
  }

  bool AtMark(char mark) { return !AtLineEnd() && *at_ == mark; }
  bool AtLetter() { return !AtLineEnd() && (*at_ | ' ') >= 'a' && (*at_ | ' ') <= 'z'; }

  std::string_view Word();  // Empty at the end of the line.

  // Reads the next word if it is this one, in any letter case.
  bool Take(std::string_view keyword);

  // What is left of the line, without the blanks around it.  It is left to be read.
  std::string_view PeekRest();

  // Moves on to the next word, over line ends if need be. False as for Next.
  bool SeekWord() { return line_ == 0 || AtLineEnd() ? Next() : Continues(); }

  absl::Status ExpectWord(const char* what) {
    if (SeekWord()) return absl::OkStatus();
    return Error("the file ends where ", what, " should be");
  }

  absl::StatusOr<int64_t> NextInteger(const char* what, int64_t least, int64_t most) {
    RETURN_IF_ERROR(ExpectWord(what));
    return Integer(what, least, most);
  }

  // `what` names the field in an error.
  absl::StatusOr<int64_t> Integer(std::string_view what, int64_t least, int64_t most) {
    const char* start = at_;
    if (int64_t value = 0; TakeSmallInteger(value) && value >= least && value <= most) return value;
    at_ = start;
    return IntegerInAnyForm(what, least, most);
  }

  absl::StatusOr<double> Number(std::string_view what) {
    const char* start = at_;
    if (int64_t value = 0; TakeSmallInteger(value)) return static_cast<double>(value);
    at_ = start;
    return NumberInAnyForm(what);
  }

  // Up to 2^64 − 1, as formats write an infinite weight.
  absl::StatusOr<uint64_t> Unsigned(const char* what) {
    const char* start = at_;
    if (int64_t value = 0; TakeSmallInteger(value) && value >= 0) return value;
    at_ = start;
    return UnsignedInAnyForm(what);
  }

  absl::Status ExpectLineEnd() { return AtLineEnd() ? absl::OkStatus() : UnexpectedWord(); }

  size_t line() const { return line_; }
  size_t bytes_left() const { return end_ - at_; }

  // An interrupted load looks like a short file, so the interruption comes first.
  template <typename... Pieces>
  absl::Status Error(const Pieces&... pieces) const {
    if (!status_.ok()) return status_;
    return Invalid("line ", std::max<size_t>(1, line_), ": ", pieces...);
  }

  // Puts the line before a refusal, in place of any field of the API that it names.
  absl::Status Located(const absl::Status& status) const;

 private:
  static bool IsBlank(char c) { return c == ' ' || c == '\t'; }
  static bool IsLineEnd(char c) { return c == '\n' || c == '\r'; }
  bool EndsContent(char c) const { return IsLineEnd(c) || c == remark_; }

  // The common case, which decides how fast a large file loads.
  bool TakeSmallInteger(int64_t& value) {
    if (AtLineEnd()) return false;
    const bool negative = *at_ == '-';
    const char* first = at_ + (negative ? 1 : 0);
    const char* digit = first;
    uint64_t size = 0;
    for (; digit != end_ && *digit >= '0' && *digit <= '9'; ++digit)
      size = size * 10 + (*digit - '0');
    at_ = digit;
    if (digit == first || digit - first > 15) return false;
    value = negative ? -static_cast<int64_t>(size) : static_cast<int64_t>(size);
    return at_ == end_ || IsBlank(*at_) || EndsContent(*at_);
  }

  absl::StatusOr<int64_t> IntegerInAnyForm(std::string_view what, int64_t least, int64_t most);
  absl::StatusOr<double> NumberInAnyForm(std::string_view what);
  absl::StatusOr<uint64_t> UnsignedInAnyForm(const char* what);
  absl::Status UnexpectedWord();
  void SkipLine();

  // Passes the checkpoint now and then, and says whether the load may go on.
  bool Continues() {
    if (at_ - counted_ > 16'384) {
      status_ = checkpoint_.Pass(3 * static_cast<Ticks>(at_ - counted_));
      counted_ = at_;
    }
    return status_.ok();
  }

  const char* at_;
  const char* end_;
  std::string_view comments_;
  char remark_ = '\n';
  Checkpoint& checkpoint_;
  const char* counted_ = at_;
  size_t line_ = 0;
  absl::Status status_;
};

}  // namespace harmonium::formats
