#include "client/cli/output/json_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "google/protobuf/util/json_util.h"

namespace harmonium::cli {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

constexpr int kSingular = -1;

void AppendString(std::string_view text, std::string& out) {
  out += '"';
  for (const char c : text) {
    if (c == '"' || c == '\\') out += '\\';
    if (static_cast<unsigned char>(c) < ' ') {
      absl::StrAppendFormat(&out, "\\u%04x", c);
    } else {
      out += c;
    }
  }
  out += '"';
}

void AppendDouble(double number, std::string& out) {
  if (!std::isfinite(number)) {
    AppendString(std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity", out);
  } else if (number == std::floor(number) && std::abs(number) < 0x1p53) {
    absl::StrAppend(&out, static_cast<int64_t>(number));
  } else {
    std::array<char, 32> text{};
    out.append(text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr);
  }
}

// NOLINTBEGIN(misc-no-recursion): as deep as the API's messages.
void AppendMessage(const Message& message, std::string& out);

// For the types that the API's answers have. Maps have string keys.
void AppendValue(const Message& message, const FieldDescriptor* field, int index,
                 std::string& out) {
  const auto& from = *message.GetReflection();
  const bool one = index == kSingular;
  std::string scratch;
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      absl::StrAppend(
          &out, one ? from.GetInt32(message, field) : from.GetRepeatedInt32(message, field, index));
      break;
    case FieldDescriptor::CPPTYPE_UINT32:
      absl::StrAppend(&out, one ? from.GetUInt32(message, field)
                                : from.GetRepeatedUInt32(message, field, index));
      break;
    case FieldDescriptor::CPPTYPE_UINT64:
      AppendString(absl::StrCat(one ? from.GetUInt64(message, field)
                                    : from.GetRepeatedUInt64(message, field, index)),
                   out);
      break;
    case FieldDescriptor::CPPTYPE_DOUBLE:
      AppendDouble(
          one ? from.GetDouble(message, field) : from.GetRepeatedDouble(message, field, index),
          out);
      break;
    case FieldDescriptor::CPPTYPE_BOOL:
      out += (one ? from.GetBool(message, field) : from.GetRepeatedBool(message, field, index))
                 ? "true"
                 : "false";
      break;
    case FieldDescriptor::CPPTYPE_ENUM:
      AppendString(
          (one ? from.GetEnum(message, field) : from.GetRepeatedEnum(message, field, index))
              ->name(),
          out);
      break;
    case FieldDescriptor::CPPTYPE_STRING:
      AppendString(one ? from.GetStringReference(message, field, &scratch)
                       : from.GetRepeatedStringReference(message, field, index, &scratch),
                   out);
      break;
    default:
      AppendMessage(
          one ? from.GetMessage(message, field) : from.GetRepeatedMessage(message, field, index),
          out);
  }
}

void AppendRepeated(const Message& message, const FieldDescriptor* field, std::string& out) {
  const int count = message.GetReflection()->FieldSize(message, field);
  if (!field->is_map()) {
    out += '[';
    for (int k = 0; k < count; ++k) {
      if (k > 0) out += ',';
      AppendValue(message, field, k, out);
    }
    out += ']';
    return;
  }
  std::vector<std::string> members(count);
  for (int k = 0; k < count; ++k) {
    const Message& entry = message.GetReflection()->GetRepeatedMessage(message, field, k);
    AppendValue(entry, field->message_type()->map_key(), kSingular, members[k]);
    members[k] += ':';
    AppendValue(entry, field->message_type()->map_value(), kSingular, members[k]);
  }
  std::ranges::sort(members);
  out += '{';
  for (int k = 0; k < count; ++k) absl::StrAppend(&out, k > 0 ? "," : "", members[k]);
  out += '}';
}

void AppendMessage(const Message& message, std::string& out) {
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  if (type.well_known_type() != google::protobuf::Descriptor::WELLKNOWNTYPE_UNSPECIFIED) {
    std::string special;
    out += google::protobuf::util::MessageToJsonString(message, &special).ok() ? special : "null";
    return;
  }
  out += '{';
  for (int k = 0; k < type.field_count(); ++k) {
    const FieldDescriptor* field = type.field(k);
    if (field->has_presence() && !message.GetReflection()->HasField(message, field)) continue;
    absl::StrAppend(&out, out.back() == '{' ? "\"" : ",\"", field->name(), "\":");
    field->is_repeated() ? AppendRepeated(message, field, out)
                         : AppendValue(message, field, kSingular, out);
  }
  out += '}';
}
// NOLINTEND(misc-no-recursion)

}  // namespace

std::string JsonText(const Message& message) {
  std::string json;
  AppendMessage(message, json);
  json += '\n';
  return json;
}

}  // namespace harmonium::cli
