#pragma once

#include <span>
#include <vector>

#include "core/anneal/random.h"
#include "core/base/buffer.h"
#include "core/completion/model/kernels.h"
#include "core/completion/network/network.h"

namespace harmonium::completion {

// Dechter's bucket elimination in log space, over some or all of a network's variables. Only the
// messages are stored: a bucket's own table is made a chunk at a time.
class Elimination {
 public:
  static constexpr Ticks kTicksPerEntry = 7;  // Of one pass.

  explicit Elimination(const Network& network) : network_(network) {}

  Task<> Plan(const std::vector<uint32_t>& order, Pace& pace);

  // Passes the messages up: T·ln Σ e^(H/T), or at zero the maximum. Variables outside the order
  // are held as in `state`. The calls below use those messages and these tables.
  Task<> Collect(const std::vector<double>& tables, double temperature, const Values& state,
                 Pace& pace);

  // Adds each value's probability to `sums`, which Network::ValueStarts lays out. Large messages
  // are used up, unless they are to be kept.
  Task<> AddProbabilities(const std::vector<uint32_t>& starts, double* sums, bool keep, Pace& pace);

  // Draws the variables together, or at zero sets them to a best state.
  Task<> Draw(Values& state, Random& random, Pace& pace);

  // For each value of the variable at this position, the harmony of it and of all before it, given
  // the variables after it.
  std::span<double> Choices(size_t position, const Values& state);

  size_t size() const { return buckets_.size(); }
  uint32_t variable(size_t position) const { return buckets_[position].variable; }
  bool is_leaf(size_t position) const { return buckets_[position].leaf; }

 private:
  struct Term {
    uint32_t variable;
    size_t stride;
  };

  // How an input changes across a bucket's table.
  enum class Spread : uint8_t { kSameInEachChunk, kFlatWithinChunk, kGeneral };

  struct Input {
    int32_t child = -1;  // Or else it is a factor.
    size_t first = 0;
    size_t own_stride = 0;
    absl::InlinedVector<Term, 2> held;
    absl::InlinedVector<Term, 2> free;
    Spread spread = Spread::kGeneral;
    absl::InlinedVector<size_t, 2> outer_strides;
    absl::InlinedVector<uint32_t, 8> offsets;  // For each entry of a chunk, or each own value.
    size_t base = 0;                           // With the held variables' part.
    size_t at = 0;                             // With the chunk's part too.
  };

  struct Bucket {
    uint32_t variable = 0;
    bool leaf = true;
    Scope scope;  // Of its message. A chunk spans the last ones and the bucket's own variable.
    size_t outer_count = 0;
    size_t chunks = 1;
    size_t width = 1;  // The entries of the message that one chunk makes.
    std::vector<Input> inputs;
    Buffer<double> message;
    std::vector<double> probabilities;  // Of the message's entries.
  };

  void AddInput(const Scope& scope, Input input);
  Ticks Lay(size_t position);
  void Lay(const Bucket& bucket, Input& input) const;

  template <typename Step>
  Task<> ForEachChunk(bool upwards, Pace& pace, Step step);
  const double* Source(const Input& input) const;
  Ticks FillChunk(Bucket& bucket, size_t chunk);
  void Reduce(Bucket& bucket, size_t chunk);
  void Distribute(Bucket& bucket, size_t chunk, double* sums);

  const Network& network_;
  const Kernels& kernels_ = BestKernels();
  std::vector<int32_t> positions_;
  std::vector<Bucket> buckets_;
  const double* tables_ = nullptr;
  double temperature_ = 1;
  std::vector<double> chunk_;
  std::vector<double> steady_;
  std::vector<double> per_value_;
  std::vector<double> totals_;
};

// Picks an index with probability ∝ e^(harmony/T), or at zero one of the best. Leaves the
// probabilities in place of the harmonies.
uint32_t Pick(std::span<double> harmonies, double temperature, Random& random);

}  // namespace harmonium::completion
