#pragma once

#include <optional>
#include <string>

#include "core/base/checkpoint.h"
#include "google/protobuf/message.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/status.h"
#include "server/jobs/memory.h"

namespace harmonium::rpc {

// As in convert/wire.h.
absl::Status PeekOptions(grpc::ByteBuffer& request, google::protobuf::Message& options,
                         std::string* name = nullptr);
absl::Status Parse(grpc::ByteBuffer& bytes, google::protobuf::Message& message,
                   Checkpoint& checkpoint);

grpc::ByteBuffer Serialize(const google::protobuf::Message& message);

// The parcel's bytes without a copy: as they are, or as that field of another message.
grpc::ByteBuffer Share(jobs::SharedParcel parcel, std::optional<int> field = std::nullopt);
std::string Flatten(const grpc::ByteBuffer& buffer);

grpc::Status ToGrpc(const absl::Status& status);

}  // namespace harmonium::rpc
