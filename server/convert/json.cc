#include "server/convert/json.h"

#include <memory>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "core/base/text.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/util/json_util.h"
#include "google/protobuf/util/type_resolver.h"
#include "google/protobuf/util/type_resolver_util.h"
#include "server/convert/json_scan.h"
#include "server/convert/polled_stream.h"
#include "server/convert/wire.h"

namespace harmonium::convert {

namespace {

// The parser's message shows the input around the fault, above a line with a caret.
std::string OneLine(const std::string& message) {
  constexpr size_t kLongest = 300;
  std::string line =
      message.substr(0, message.ends_with('^') ? message.rfind('\n') : message.size());
  if (const size_t end = line.find('\n'); end != std::string::npos) line.replace(end, 1, " Near: ");
  absl::RemoveExtraAsciiWhitespace(&line);
  return Printable(absl::StrReplaceAll(line, {{"\"", "`"}, {"'", "`"}}), kLongest);
}

}  // namespace

absl::Status ParseJson(std::string_view text, google::protobuf::Message& message,
                       Checkpoint& checkpoint) {
  ASSIGN_OR_RETURN(const JsonScan scan, ScanJson(text, *message.GetDescriptor(), checkpoint));
  if (!scan.mended.empty()) text = scan.mended;
  // The parser gathers the whole message, and then copies it; both grow by doubling.
  constexpr double kCopies = 3;
  RETURN_IF_ERROR(checkpoint.Hold(scan.mended.size() + kCopies * scan.binary_bytes));
  namespace protobuf = google::protobuf;
  const std::unique_ptr<protobuf::util::TypeResolver> resolver(
      protobuf::util::NewTypeResolverForDescriptorPool("type",
                                                       protobuf::DescriptorPool::generated_pool()));
  protobuf::io::ArrayInputStream whole(text.data(), static_cast<int>(text.size()));
  PolledStream input(whole, /*ticks_per_byte=*/40, checkpoint);
  std::string binary;
  protobuf::io::StringOutputStream output(&binary);
  protobuf::util::JsonParseOptions options;
  options.case_insensitive_enum_parsing = true;
  const auto status = protobuf::util::JsonToBinaryStream(
      resolver.get(), absl::StrCat("type/", message.GetTypeName()), &input, &output, options);
  RETURN_IF_ERROR(input.status());
  if (!status.ok()) return Invalid("bad JSON: ", OneLine(std::string(status.message())));
  return Parse(binary, message, checkpoint);
}

}  // namespace harmonium::convert
