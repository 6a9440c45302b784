#include "core/anneal/outcome.h"

namespace harmonium {
namespace {

// On the wire, a value and a label's framing each take up to five bytes.
constexpr double kBytesPerEntry = 5;
constexpr double kBytesPerSolution = 32;

// Measured on tours and constraint sets of 1,000 to 1,000,000 values.
constexpr Ticks kTicksPerSolution = 200;
constexpr Ticks kTicksPerValue = 10;
constexpr Ticks kTicksPerLabel = 80;
constexpr Ticks kTicksPerLabelByte = 1;

}  // namespace

Delivery::Delivery(const Model& model) {
  const auto values = static_cast<double>(model.size());
  const auto text = static_cast<double>(model.label_bytes());
  const double labels = text > 0 ? values : 0;
  bytes = kBytesPerSolution + kBytesPerEntry * (values + labels) + text;
  packing = Seconds(1e-9 * (kTicksPerSolution + kTicksPerValue * values + kTicksPerLabel * labels +
                            kTicksPerLabelByte * text + model.listing_cost()));
  sending = bytes * kSendingPerByte;
}

}  // namespace harmonium
