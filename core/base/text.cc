#include "core/base/text.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <memory>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/escaping.h"
#include "core/base/status_macros.h"

namespace harmonium {

bool IsUtf8(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return true;
  thread_local const std::unique_ptr<void, decltype(&iconv_close)> kDecoder(
      iconv_open("UTF-32LE", "UTF-8"), iconv_close);
  std::string wide(4 * text.size(), 0);
  char* in = const_cast<char*>(text.data());
  char* out = wide.data();
  size_t in_left = text.size();
  size_t out_left = wide.size();
  iconv(kDecoder.get(), &in, &in_left, &out, &out_left);
  return in_left == 0;
}

absl::StatusOr<std::string_view> PlainText(std::string_view bytes) {
  if (bytes.substr(0, 1024).contains('\0')) {
    return Invalid("the file is not plain text; if it is UTF-16, save it as UTF-8");
  }
  return bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

absl::StatusOr<double> ParseNumber(std::string_view word) {
  const std::string_view text =
      word.substr(word.starts_with('+') && !word.starts_with("+-") ? 1 : 0);
  const char* end = text.data() + text.size();
  double value = 0;
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value);
  if (error != std::errc() || stop != end || !std::isfinite(value)) {
    const bool comma = stop != end && *stop == ',';
    return Invalid(Quoted(word), " is not a finite number",
                   comma ? "; write decimals with a point, and no thousands separators" : "");
  }
  if (std::abs(value) >= 0x1p53 && text.find_first_of(".eE") == std::string_view::npos) {
    return Invalid(Quoted(word), " is too large to hold exactly; integers must be below 2^53");
  }
  return value;
}

std::string Printable(std::string_view text, size_t longest) {
  constexpr size_t kMostTrailingBytes = 3;  // Of one character in UTF-8.
  size_t end = std::min(text.size(), longest);
  while (end < text.size() && end + kMostTrailingBytes > longest && (text[end] & 0xC0) == 0x80)
    --end;
  const std::string kept(text.substr(0, end));
  return absl::StrCat(IsUtf8(kept) ? absl::Utf8SafeCHexEscape(kept) : absl::CHexEscape(kept),
                      end < text.size() ? "..." : "");
}

std::string Quoted(std::string_view text) {
  constexpr size_t kLongest = 48;
  return absl::StrCat("\"", Printable(text, kLongest), "\"");
}

std::string QuotedList(const std::vector<std::string_view>& texts) {
  constexpr size_t kMostShown = 12;
  std::string list;
  for (size_t k = 0; k < std::min(texts.size(), kMostShown); ++k)
    absl::StrAppend(&list, k == 0 ? "" : k + 1 == texts.size() ? " and " : ", ", Quoted(texts[k]));
  if (texts.size() > kMostShown)
    absl::StrAppend(&list, " and ", texts.size() - kMostShown, " more");
  return list;
}

std::string NumberText(double number) {
  std::array<char, 32> text{};
  const bool plain = std::abs(number) >= 1e-5 && std::abs(number) < 1e16;
  const auto format = plain ? std::chars_format::fixed : std::chars_format::general;
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number, format).ptr};
}

absl::Status CheckNames(const std::vector<std::string>& names, size_t count,
                        Checkpoint& checkpoint) {
  if (!names.empty() && names.size() != count) {
    return Invalid("names: has ", names.size(), " entries, but ", count, " are needed");
  }
  absl::flat_hash_map<std::string_view, size_t> first_use;
  first_use.reserve(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    RETURN_IF_ERROR(checkpoint.Pass(100));
    if (names[i].empty()) return Invalid("names[", i, "]: is empty");
    if (const auto [entry, is_new] = first_use.emplace(names[i], i); !is_new) {
      return Invalid("names[", i, "]: ", Quoted(names[i]), " repeats names[", entry->second, "]");
    }
  }
  return absl::OkStatus();
}

}  // namespace harmonium
