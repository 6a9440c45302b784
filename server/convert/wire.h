#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "core/base/checkpoint.h"
#include "google/protobuf/io/zero_copy_stream.h"
#include "google/protobuf/message.h"

// Requests arrive as raw bytes, so that a worker parses them and not a gRPC thread.
namespace harmonium::convert {

using ByteStream = google::protobuf::io::ZeroCopyInputStream;

// Every large request has its options in field 2, and any model's name in field 3. This reads those
// alone, and skips over the rest whatever its size.
absl::Status PeekOptions(ByteStream& request, google::protobuf::Message& options,
                         std::string* name = nullptr);

// Asks for the memory that the parsed message will take, and then parses it. That is two readings,
// so `open` gives a new stream of the bytes each time.
absl::Status Parse(const std::function<std::unique_ptr<ByteStream>()>& open, size_t size,
                   google::protobuf::Message& message, Checkpoint& checkpoint);
absl::Status Parse(std::string_view bytes, google::protobuf::Message& message,
                   Checkpoint& checkpoint);

// The bytes of a message's first field with this number and a length, or none.
std::string_view FindField(std::string_view message, int number);

// What goes before a message of this size to make it a field of another. Large answers are put
// together this way, since parsing them would take many times their size.
std::string FieldHead(int number, size_t size);

}  // namespace harmonium::convert
