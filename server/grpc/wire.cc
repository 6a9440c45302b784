#include "server/grpc/wire.h"

#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "grpcpp/support/proto_buffer_reader.h"
#include "server/convert/wire.h"

namespace harmonium::rpc {

absl::Status PeekOptions(grpc::ByteBuffer& request, google::protobuf::Message& options,
                         std::string* name) {
  grpc::ProtoBufferReader reader(&request);
  return convert::PeekOptions(reader, options, name);
}

absl::Status Parse(grpc::ByteBuffer& bytes, google::protobuf::Message& message,
                   Checkpoint& checkpoint) {
  const auto open = [&] { return std::make_unique<grpc::ProtoBufferReader>(&bytes); };
  return convert::Parse(open, bytes.Length(), message, checkpoint);
}

grpc::ByteBuffer Serialize(const google::protobuf::Message& message) {
  return Share(jobs::Wrap(message.SerializeAsString()));
}

grpc::ByteBuffer Share(jobs::SharedParcel parcel, std::optional<int> field) {
  const std::string& bytes = parcel->bytes;
  const std::array slices = {grpc::Slice(field ? convert::FieldHead(*field, bytes.size()) : ""),
                             grpc::Slice(
                                 const_cast<char*>(bytes.data()), bytes.size(),
                                 [](void* held) { delete static_cast<jobs::SharedParcel*>(held); },
                                 new jobs::SharedParcel(std::move(parcel)))};
  return field ? grpc::ByteBuffer(slices.data(), slices.size())
               : grpc::ByteBuffer(&slices.back(), 1);
}

std::string Flatten(const grpc::ByteBuffer& buffer) {
  std::vector<grpc::Slice> slices;
  buffer.Dump(&slices);
  std::string bytes;
  bytes.reserve(buffer.Length());
  for (const grpc::Slice& slice : slices)
    bytes.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
  return bytes;
}

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

}  // namespace harmonium::rpc
