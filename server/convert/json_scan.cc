#include "server/convert/json_scan.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "core/base/text.h"
#include "core/formats/lines.h"
#include "harmonium/v1/tour.pb.h"

namespace harmonium::convert {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

constexpr size_t kMostDepth = 100;  // As in protobuf's parser.
constexpr size_t kLongestExactInteger = 15;
constexpr double kBytesPerValue = 10;    // A tag, and a double or a length.
constexpr double kBytesPerMapKey = 200;  // In the set of those seen, here and in the parser.

// An object or a list that is open.
struct Scope {
  bool is_object = false;
  const Descriptor* type = nullptr;        // Null for a map, or where the text fits no message.
  const FieldDescriptor* field = nullptr;  // Of the present value.
  absl::InlinedVector<const FieldDescriptor*, 4> fields;
  absl::flat_hash_set<std::string> keys;
  size_t commas = 0;
  std::optional<size_t> row_commas;  // Of the lists in this one.
};

// Faults of syntax are left to the parser, which takes bare keys and single quotes too.
class Scanner {
 public:
  Scanner(std::string_view text, const Descriptor& type, Checkpoint& checkpoint)
      : text_(text), root_(type), checkpoint_(checkpoint) {}

  absl::StatusOr<JsonScan> Run() {
    while (at_ < text_.size()) {
      if (absl::ascii_isspace(text_[at_])) {
        ++at_;
        continue;
      }
      const std::string_view token = NextToken();
      RETURN_IF_ERROR(checkpoint_.Pass(10 + 2.0 * token.size()));
      RETURN_IF_ERROR(Take(token));
      at_ += token.size();
    }
    if (copied_ > 0) scan_.mended += text_.substr(copied_);
    return std::move(scan_);
  }

 private:
  std::string_view NextToken() const {
    const char first = text_[at_];
    size_t end = at_ + 1;
    if (first == '"' || first == '\'') {
      while (end < text_.size() && text_[end] != first) end += text_[end] == '\\' ? 2 : 1;
      return text_.substr(at_, end + 1 - at_);
    }
    const auto in_word = [](char c) {
      return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '+' || c == '_';
    };
    while (in_word(first) && end < text_.size() && in_word(text_[end])) ++end;
    return text_.substr(at_, end - at_);
  }

  absl::Status Take(std::string_view token) {
    const char first = token.front();
    const bool is_key = std::exchange(wants_key_, false);
    if (first == '{' || first == '[') return Open(first == '{');
    if (scopes_.empty() || first == ':') return absl::OkStatus();
    if (first == '}' || first == ']') return Close();
    if (first != ',') return is_key ? TakeKey(token) : TakeValue(token);
    ++scopes_.back().commas;
    wants_key_ = scopes_.back().is_object;
    return absl::OkStatus();
  }

  absl::Status Open(bool is_object) {
    if (scopes_.size() == kMostDepth) return Error("the nesting passes the limit of 100 levels");
    const FieldDescriptor* field = scopes_.empty() ? nullptr : scopes_.back().field;
    const Descriptor* type = field != nullptr && !field->is_map() ? field->message_type() : nullptr;
    scopes_.push_back({is_object, scopes_.empty() ? &root_ : type, is_object ? nullptr : field});
    wants_key_ = is_object;
    scan_.binary_bytes += kBytesPerValue;
    return absl::OkStatus();
  }

  absl::Status Close() {
    const bool was_list = !scopes_.back().is_object;
    const size_t commas = scopes_.back().commas;
    scopes_.pop_back();
    if (!was_list || scopes_.empty() || scopes_.back().is_object) return absl::OkStatus();
    if (std::exchange(scopes_.back().row_commas, commas).value_or(commas) == commas)
      return absl::OkStatus();
    return Error("the rows differ in length");
  }

  absl::Status TakeKey(std::string_view token) {
    const bool quoted = token.size() > 1 && (token.front() == '"' || token.front() == '\'');
    std::string key(quoted ? token.substr(1, token.size() - 2) : token);
    if (std::string plain; key.contains('\\') && absl::CUnescape(key, &plain)) key = plain;
    Scope& scope = scopes_.back();
    bool is_new = true;
    if (scope.type == nullptr) {
      is_new = scope.keys.insert(key).second;
      scan_.binary_bytes += kBytesPerValue + key.size();
      RETURN_IF_ERROR(checkpoint_.Hold(kBytesPerMapKey));
    } else {
      scope.field = scope.type->FindFieldByName(key);
      if (scope.field == nullptr) scope.field = scope.type->FindFieldByCamelcaseName(key);
      is_new = !std::ranges::contains(scope.fields, scope.field);
      if (scope.field != nullptr) scope.fields.push_back(scope.field);
    }
    return is_new ? absl::OkStatus() : Error("the key ", Quoted(key), " is there twice");
  }

  absl::Status TakeValue(std::string_view token) {
    const char first = token.front();
    scan_.binary_bytes += kBytesPerValue + (first == '"' || first == '\'' ? token.size() : 0);
    if (first == '-' || absl::ascii_isdigit(first)) {
      if (token.size() <= kLongestExactInteger) return absl::OkStatus();
      const absl::StatusOr<double> number = ParseNumber(token);
      return number.ok() ? absl::OkStatus() : Error(number.status().message());
    }
    const Scope& scope = scopes_.back();
    if (scope.is_object || (token != "null" && token != "NaN" && token != "Infinity"))
      return absl::OkStatus();
    if (scope.field == nullptr ||
        scope.field->containing_type() != v1::TourProblem::Matrix::descriptor())
      return Error("a list holds ", std::string(token));
    scan_.mended += text_.substr(copied_, at_ - copied_);
    scan_.mended += token == "Infinity" ? R"("Infinity")" : R"("NaN")";
    copied_ = at_ + token.size();
    return absl::OkStatus();
  }

  template <typename... Pieces>
  absl::Status Error(const Pieces&... pieces) const {
    return Invalid("line ", 1 + std::ranges::count(text_.substr(0, at_), '\n'), ": ", pieces...);
  }

  std::string_view text_;
  const Descriptor& root_;
  Checkpoint& checkpoint_;
  size_t at_ = 0;
  size_t copied_ = 0;  // Into the mended text.
  bool wants_key_ = false;
  std::vector<Scope> scopes_;
  JsonScan scan_;
};

}  // namespace

absl::StatusOr<JsonScan> ScanJson(std::string_view text, const Descriptor& type,
                                  Checkpoint& checkpoint) {
  return Scanner(text, type, checkpoint).Run();
}

}  // namespace harmonium::convert
