#include "server/convert/wire.h"

#include <array>
#include <string>

#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/wire_format_lite.h"
#include "server/convert/message_weight.h"
#include "server/convert/polled_stream.h"

namespace harmonium::convert {
namespace {

using Format = google::protobuf::internal::WireFormatLite;

absl::Status Malformed() {
  return Invalid("the request is not a valid message; are all its strings UTF-8?");
}

}  // namespace

absl::Status PeekOptions(ByteStream& request, google::protobuf::Message& options,
                         std::string* name) {
  constexpr int kMostFields = 1 << 19;
  constexpr size_t kMostBytes = 1 << 20;
  google::protobuf::io::CodedInputStream input(&request);
  std::string joined;  // Repeats of a message field merge, just as their joined bytes do.
  for (int field = 0; field < kMostFields; ++field) {
    const uint32_t tag = input.ReadTag();
    if (tag == 0) return options.ParseFromString(joined) ? absl::OkStatus() : Malformed();
    const bool is_options = tag == Format::MakeTag(2, Format::WIRETYPE_LENGTH_DELIMITED);
    const bool is_name =
        tag == Format::MakeTag(3, Format::WIRETYPE_LENGTH_DELIMITED) && name != nullptr;
    if (!is_options && !is_name) {
      if (Format::GetTagWireType(tag) == Format::WIRETYPE_START_GROUP ||
          !Format::SkipField(&input, tag))
        break;
      continue;
    }
    int size = 0;
    std::string piece;
    if (!input.ReadVarintSizeAsInt(&size)) break;
    if (joined.size() + size > kMostBytes) return Invalid("options: pass the limit of 1 MiB");
    if (!input.ReadString(is_name ? name : &piece, size)) break;
    joined += piece;
  }
  return Malformed();
}

absl::Status Parse(const std::function<std::unique_ptr<ByteStream>()>& open, size_t size,
                   google::protobuf::Message& message, Checkpoint& checkpoint) {
  // Whatever so few bytes hold, they parse to under a megabyte.
  constexpr size_t kTooSmallToWeigh = 4096;
  if (size > kTooSmallToWeigh) {
    ASSIGN_OR_RETURN(const double weight,
                     WeighMessage(*open(), *message.GetDescriptor(), checkpoint));
    RETURN_IF_ERROR(checkpoint.Hold(weight));
  }
  const std::unique_ptr<ByteStream> bytes = open();
  PolledStream input(*bytes, /*ticks_per_byte=*/2, checkpoint);
  const bool parsed = message.ParseFromZeroCopyStream(&input);
  RETURN_IF_ERROR(input.status());
  return parsed ? absl::OkStatus() : Malformed();
}

absl::Status Parse(std::string_view bytes, google::protobuf::Message& message,
                   Checkpoint& checkpoint) {
  const auto open = [bytes] {
    return std::make_unique<google::protobuf::io::ArrayInputStream>(bytes.data(),
                                                                    static_cast<int>(bytes.size()));
  };
  return Parse(open, bytes.size(), message, checkpoint);
}

std::string_view FindField(std::string_view message, int number) {
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(message.data()),
                                               static_cast<int>(message.size()));
  const uint32_t wanted = Format::MakeTag(number, Format::WIRETYPE_LENGTH_DELIMITED);
  for (uint32_t tag = input.ReadTag(); tag != 0; tag = input.ReadTag()) {
    if (int size = 0; tag == wanted && input.ReadVarintSizeAsInt(&size))
      return message.substr(input.CurrentPosition(), size);
    if (!Format::SkipField(&input, tag)) break;
  }
  return {};
}

std::string FieldHead(int number, size_t size) {
  using google::protobuf::io::CodedOutputStream;
  std::array<uint8_t, 16> head{};
  uint8_t* end = CodedOutputStream::WriteTagToArray(
      Format::MakeTag(number, Format::WIRETYPE_LENGTH_DELIMITED), head.data());
  end = CodedOutputStream::WriteVarint64ToArray(size, end);
  return {head.data(), end};
}

}  // namespace harmonium::convert
