#include "server/convert/message_weight.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/message.h"
#include "google/protobuf/wire_format_lite.h"

namespace harmonium::convert {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using Format = google::protobuf::internal::WireFormatLite;

constexpr double kPerBlock = 16;  // What malloc adds to each block, with its rounding.
constexpr double kGrowth = 2;     // An array that grows holds its old copy for a moment.
constexpr double kPerObject = kPerBlock + kGrowth * sizeof(void*);
constexpr double kPerArray = 32;  // The least that a repeated field takes once it has an entry.
constexpr double kPerUnknownField = 96;  // With its share of the set that keeps them.
constexpr size_t kMostDepth = 100;       // As in protobuf's parser.

class Scales {
 public:
  Scales(google::protobuf::io::ZeroCopyInputStream& bytes, Checkpoint& checkpoint)
      : input_(&bytes), checkpoint_(checkpoint) {}

  absl::StatusOr<double> Weigh(const Descriptor& root) {
    for (open_ = {{&root}}; !open_.empty();) {
      RETURN_IF_ERROR(checkpoint_.Pass(20));
      if (const uint32_t tag = input_.ReadTag(); tag == 0) {
        if (open_.size() > 1) input_.PopLimit(open_.back().limit);
        open_.pop_back();
      } else if (!AddField(tag)) {
        return Invalid("the request is not a valid message");
      }
    }
    return weight_;
  }

 private:
  struct Open {
    const Descriptor* type;
    google::protobuf::io::CodedInputStream::Limit limit = 0;
    uint32_t last_tag = 0;
    const FieldDescriptor* last_field = nullptr;
  };

  bool AddField(uint32_t tag) {
    Open& message = open_.back();
    if (std::exchange(message.last_tag, tag) != tag) {
      message.last_field = message.type->FindFieldByNumber(Format::GetTagFieldNumber(tag));
      if (message.last_field != nullptr && message.last_field->is_repeated()) weight_ += kPerArray;
    }
    const FieldDescriptor* field = message.last_field;
    const Format::WireType wire = Format::GetTagWireType(tag);
    if (wire == Format::WIRETYPE_START_GROUP) return false;
    if (wire != Format::WIRETYPE_LENGTH_DELIMITED) {
      const bool fits = field != nullptr && wire == WireTypeOf(*field);
      weight_ += !fits ? kPerUnknownField : field->is_repeated() ? kGrowth * sizeof(double) : 0;
      return Format::SkipField(&input_, tag);
    }
    int size = 0;
    if (!input_.ReadVarintSizeAsInt(&size)) return false;
    if (field != nullptr && field->message_type() != nullptr) {
      // A map's entry becomes a node with its key and value, which is no smaller.
      weight_ += kPerObject + SizeOf(*field->message_type());
      open_.push_back({field->message_type(), input_.PushLimit(size)});
      return open_.size() <= kMostDepth;
    }
    if (field != nullptr && field->is_packable()) return AddPacked(*field, size);
    constexpr int kLongestInline = 15;
    constexpr int kLongestReadAtOnce = 50'000'000;  // Protobuf grows a longer string as it reads.
    const bool is_text = field != nullptr && field->cpp_type() == FieldDescriptor::CPPTYPE_STRING;
    weight_ += is_text ? kPerObject + sizeof(std::string) : kPerUnknownField + sizeof(std::string);
    if (size > kLongestInline)
      weight_ += kPerBlock + (size > kLongestReadAtOnce ? kGrowth : 1) * size;
    return input_.Skip(size);
  }

  bool AddPacked(const FieldDescriptor& field, int size) {
    if (WireTypeOf(field) != Format::WIRETYPE_VARINT) {
      weight_ += kGrowth * size;
      return input_.Skip(size);
    }
    const bool wide = field.cpp_type() == FieldDescriptor::CPPTYPE_INT64 ||
                      field.cpp_type() == FieldDescriptor::CPPTYPE_UINT64;
    const void* data = nullptr;
    for (int piece = 0; size > 0 && input_.GetDirectBufferPointer(&data, &piece); size -= piece) {
      piece = std::min(piece, size);
      const auto* first = static_cast<const uint8_t*>(data);
      const auto count =
          std::count_if(first, first + piece, [](uint8_t byte) { return byte < 0x80; });
      weight_ += kGrowth * count * (wide ? sizeof(int64_t) : sizeof(int32_t));
      input_.Skip(piece);
    }
    return size == 0;
  }

  static Format::WireType WireTypeOf(const FieldDescriptor& field) {
    return Format::WireTypeForFieldType(static_cast<Format::FieldType>(field.type()));
  }

  double SizeOf(const Descriptor& type) {
    double& size = sizes_[&type];
    if (size > 0) return size;
    constexpr double kMapNode = 96;
    const google::protobuf::Message* empty =
        type.options().map_entry()
            ? nullptr
            : google::protobuf::MessageFactory::generated_factory()->GetPrototype(&type);
    return size = empty == nullptr ? kMapNode : empty->SpaceUsedLong();
  }

  google::protobuf::io::CodedInputStream input_;
  Checkpoint& checkpoint_;
  std::vector<Open> open_;
  absl::flat_hash_map<const Descriptor*, double> sizes_;
  double weight_ = 0;
};

}  // namespace

absl::StatusOr<double> WeighMessage(google::protobuf::io::ZeroCopyInputStream& bytes,
                                    const Descriptor& type, Checkpoint& checkpoint) {
  return Scales(bytes, checkpoint).Weigh(type);
}

}  // namespace harmonium::convert
