// Bucket elimination (Dechter, 1999) gives exact marginals and best states, in time that grows with
// the size of the largest table that the order creates.
//
// Each variable has a bucket. Its inputs are the factors and earlier messages in which it is the
// first variable to go. Their sum is the bucket's table, and summing the variable out of that gives
// a message for a later bucket. A second pass, from the last bucket back, turns the messages into
// probabilities.
//
// The tables are far larger than the messages, so they are never stored. Each is made a chunk at a
// time, small enough for the first-level cache, and made again for the second pass.

#include "core/completion/network/elimination.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace harmonium::completion {
namespace {

// The entries of a chunk, where its message still gets enough of them to fill some vectors.
constexpr size_t kChunk = 512;
constexpr size_t kLeastWidth = 16;

// A value that is this many temperatures below the best has a chance that a double can't add to 1.
constexpr double kNegligibleNats = 40;

}  // namespace

Task<> Elimination::Plan(const std::vector<uint32_t>& order, Pace& pace) {
  positions_.assign(network_.sizes.size(), -1);
  buckets_.resize(order.size());
  for (size_t k = 0; k < order.size(); ++k) {
    positions_[order[k]] = static_cast<int32_t>(k);
    buckets_[k].variable = order[k];
  }
  co_await pace.ForEach(network_.factors.size(), 150, [&](size_t f) {
    AddInput(network_.factors[f].scope, {.first = network_.factors[f].first});
  });
  co_await pace.ForEach(buckets_.size(), [&](size_t position) { return Lay(position); });
}

// Puts a table in the bucket of its first variable to go. One whose variables are all held is a
// constant, and is dropped.
void Elimination::AddInput(const Scope& scope, Input input) {
  size_t stride = 1;
  for (size_t k = scope.size(); k-- > 0; stride *= network_.sizes[scope[k]]) {
    (positions_[scope[k]] < 0 ? input.held : input.free).push_back({scope[k], stride});
  }
  if (input.free.empty()) return;
  auto* const own = std::ranges::min_element(input.free, {},
                                             [&](Term term) { return positions_[term.variable]; });
  Bucket& bucket = buckets_[positions_[own->variable]];
  input.own_stride = own->stride;
  input.free.erase(own);
  bucket.leaf = bucket.leaf && input.child < 0;
  bucket.inputs.push_back(std::move(input));
}

// Settles a bucket's message and its chunks. The scope's last variables run within a chunk, and the
// others, the outer ones, number the chunks.
Ticks Elimination::Lay(size_t position) {
  Bucket& bucket = buckets_[position];
  Scope& scope = bucket.scope;
  for (const Input& input : bucket.inputs) {
    for (const Term term : input.free) scope.push_back(term.variable);
  }
  std::ranges::sort(scope, {}, [&](uint32_t v) { return positions_[v]; });
  scope.erase(std::ranges::unique(scope).begin(), scope.end());

  const size_t values = network_.sizes[bucket.variable];
  bucket.outer_count = scope.size();
  while (bucket.outer_count > 0) {
    const size_t wider = bucket.width * network_.sizes[scope[bucket.outer_count - 1]];
    if (wider * values > kChunk && bucket.width >= kLeastWidth) break;
    bucket.width = wider;
    --bucket.outer_count;
  }
  for (size_t k = 0; k < bucket.outer_count; ++k) bucket.chunks *= network_.sizes[scope[k]];
  for (Input& input : bucket.inputs) Lay(bucket, input);
  const size_t room = std::max(chunk_.size(), Padded(values * bucket.width));
  for (auto* scratch : {&chunk_, &steady_, &per_value_, &totals_}) scratch->resize(room);
  AddInput(scope, {.child = static_cast<int32_t>(position)});
  return 200 + (100 + 2.0 * values * bucket.width) * bucket.inputs.size();
}

// Works out where each entry of a chunk lies in the input, so that filling one needs no division.
// An input that doesn't vary within a chunk, or between chunks, is read far less often.
void Elimination::Lay(const Bucket& bucket, Input& input) const {
  const auto stride_of = [&](uint32_t variable) {
    const auto* term = std::ranges::find(input.free, variable, &Term::variable);
    return term == input.free.end() ? 0 : term->stride;
  };
  size_t outer_terms = 0;
  for (size_t k = 0; k < bucket.outer_count; ++k) {
    input.outer_strides.push_back(stride_of(bucket.scope[k]));
    outer_terms += input.outer_strides.back() > 0 ? 1 : 0;
  }
  if (outer_terms == input.free.size()) {
    input.spread = Spread::kFlatWithinChunk;
  } else if (outer_terms == 0 && bucket.chunks > 1) {
    input.spread = Spread::kSameInEachChunk;
  }
  input.offsets = {0};
  const auto widen = [&](uint32_t variable, size_t stride) {
    const size_t count = input.offsets.size();
    input.offsets.resize(count * network_.sizes[variable]);
    for (size_t k = count; k < input.offsets.size(); ++k)
      input.offsets[k] = input.offsets[k - count] + stride;
  };
  if (input.spread != Spread::kFlatWithinChunk) {
    for (size_t k = bucket.scope.size(); k-- > bucket.outer_count;)
      widen(bucket.scope[k], stride_of(bucket.scope[k]));
  }
  widen(bucket.variable, input.own_stride);
}

template <typename Step>
Task<> Elimination::ForEachChunk(bool upwards, Pace& pace, Step step) {
  return pace.Repeat([this, upwards, step, done = size_t{0}, chunk = size_t{0}] mutable {
    if (done == buckets_.size()) return Pace::kDone;
    Bucket& bucket = buckets_[upwards ? done : buckets_.size() - 1 - done];
    const Ticks ticks = step(bucket, chunk);
    if (++chunk == bucket.chunks) {
      chunk = 0;
      ++done;
    }
    return ticks;
  });
}

const double* Elimination::Source(const Input& input) const {
  return input.child < 0 ? tables_ : buckets_[input.child].message.data();
}

// Adds up the inputs for one chunk of the bucket's table, with a row for each of its own values.
Ticks Elimination::FillChunk(Bucket& bucket, size_t chunk) {
  const size_t values = network_.sizes[bucket.variable];
  const size_t count = values * bucket.width;
  for (Input& input : bucket.inputs) input.at = input.base;
  for (size_t k = bucket.outer_count, rest = chunk; k-- > 0;
       rest /= network_.sizes[bucket.scope[k]]) {
    const size_t digit = rest % network_.sizes[bucket.scope[k]];
    for (Input& input : bucket.inputs) input.at += digit * input.outer_strides[k];
  }
  Ticks ticks = 40 + (10.0 + bucket.outer_count) * bucket.inputs.size();
  const auto add = [&](Spread spread, double* sums) {
    for (const Input& input : bucket.inputs) {
      if (input.spread != spread) continue;
      const double* source = Source(input) + input.at;
      const uint32_t* offsets = input.offsets.data();
      const size_t size = input.offsets.size();
      for (size_t k = 0; k < size; ++k) sums[k] += source[offsets[k]];
      ticks += 0.5 * size;
    }
  };
  if (chunk == 0) {
    std::fill_n(steady_.begin(), count, 0);
    add(Spread::kSameInEachChunk, steady_.data());
  }
  std::fill_n(per_value_.begin(), values, 0);
  add(Spread::kFlatWithinChunk, per_value_.data());
  for (size_t v = 0; v < values; ++v) {
    const double flat = per_value_[v];
    for (size_t k = v * bucket.width; k < (v + 1) * bucket.width; ++k)
      chunk_[k] = steady_[k] + flat;
  }
  add(Spread::kGeneral, chunk_.data());
  return ticks + (temperature_ > 0 ? 4.0 : 1.5) * count;
}

// Takes the bucket's variable out of the chunk. The largest entry is subtracted before the
// exponential, which therefore can't overflow.
void Elimination::Reduce(Bucket& bucket, size_t chunk) {
  const size_t values = network_.sizes[bucket.variable];
  const size_t width = bucket.width;
  double* out = bucket.message.data() + chunk * width;
  double* table = chunk_.data();
  double* totals = totals_.data();
  std::copy_n(table, width, out);
  for (size_t v = 1; v < values; ++v) {
    for (size_t c = 0; c < width; ++c) out[c] = std::max(out[c], table[v * width + c]);
  }
  if (temperature_ == 0) return;
  const double coldness = 1 / temperature_;
  for (size_t v = 0; v < values; ++v) {
    for (size_t c = 0; c < width; ++c)
      table[v * width + c] = (table[v * width + c] - out[c]) * coldness;
  }
  std::fill(table + values * width, table + Padded(values * width, kGroup / 2), 0);
  kernels_.exp(table, values * width);
  std::copy_n(table, width, totals);
  std::fill(totals + width, totals + Padded(width, kGroup / 2), 1);
  for (size_t v = 1; v < values; ++v) {
    for (size_t c = 0; c < width; ++c) totals[c] += table[v * width + c];
  }
  kernels_.log(totals, width);
  const double temperature = temperature_;
  for (size_t c = 0; c < width; ++c) out[c] += temperature * totals[c];
}

Task<> Elimination::Collect(const std::vector<double>& tables, double temperature,
                            const Values& state, Pace& pace) {
  tables_ = tables.data();
  temperature_ = temperature;
  return ForEachChunk(/*upwards=*/true, pace, [this, &state](Bucket& bucket, size_t chunk) {
    if (chunk == 0) {
      bucket.message.resize(bucket.chunks * bucket.width);
      for (Input& input : bucket.inputs) {
        input.base = input.first;
        for (const Term term : input.held) input.base += term.stride * state[term.variable];
      }
    }
    const Ticks ticks = FillChunk(bucket, chunk);
    Reduce(bucket, chunk);
    return ticks + 2.0 * bucket.width;
  });
}

// An entry's probability is that of its message's entry, times its own share of that. Their sums
// give this variable's marginal, and the probabilities of the messages that came in.
void Elimination::Distribute(Bucket& bucket, size_t chunk, double* sums) {
  const size_t values = network_.sizes[bucket.variable];
  const size_t width = bucket.width;
  const double* message = bucket.message.data() + chunk * width;
  const double* outside = bucket.probabilities.data() + chunk * width;
  double* table = chunk_.data();
  const double coldness = 1 / temperature_;
  for (size_t v = 0; v < values; ++v) {
    for (size_t c = 0; c < width; ++c)
      table[v * width + c] = (table[v * width + c] - message[c]) * coldness;
  }
  std::fill(table + values * width, table + Padded(values * width, kGroup / 2), 0);
  kernels_.exp(table, values * width);
  for (size_t v = 0; v < values; ++v) {
    for (size_t c = 0; c < width; ++c) table[v * width + c] *= outside[c];
    per_value_[v] = std::reduce(table + v * width, table + (v + 1) * width);
    sums[v] += per_value_[v];
  }
  for (const Input& input : bucket.inputs) {
    if (input.child < 0) continue;
    Bucket& child = buckets_[input.child];
    if (chunk == 0) child.probabilities.assign(child.message.size(), 0);
    double* out = child.probabilities.data() + input.at;
    const double* shares = input.spread == Spread::kFlatWithinChunk ? per_value_.data() : table;
    const uint32_t* offsets = input.offsets.data();
    for (size_t k = 0, size = input.offsets.size(); k < size; ++k) out[offsets[k]] += shares[k];
  }
}

Task<> Elimination::AddProbabilities(const std::vector<uint32_t>& starts, double* sums, bool keep,
                                     Pace& pace) {
  return ForEachChunk(/*upwards=*/false, pace, [=, this, &starts](Bucket& bucket, size_t chunk) {
    if (bucket.scope.empty()) bucket.probabilities = {1};
    const Ticks ticks = FillChunk(bucket, chunk);
    Distribute(bucket, chunk, sums + starts[bucket.variable]);
    if (!keep && chunk + 1 == bucket.chunks) {
      bucket.message = Buffer<double>();
      bucket.probabilities = std::vector<double>();
    }
    return 1.3 * ticks;
  });
}

std::span<double> Elimination::Choices(size_t position, const Values& state) {
  const Bucket& bucket = buckets_[position];
  const std::span choices(per_value_.data(), network_.sizes[bucket.variable]);
  std::ranges::fill(choices, 0);
  for (const Input& input : bucket.inputs) {
    const double* source = Source(input) + input.base;
    for (const Term term : input.free) source += term.stride * state[term.variable];
    for (size_t v = 0; v < choices.size(); ++v) choices[v] += source[v * input.own_stride];
  }
  return choices;
}

Task<> Elimination::Draw(Values& state, Random& random, Pace& pace) {
  return pace.ForEach(size(), [this, &state, &random](size_t k) {
    const size_t position = size() - 1 - k;
    const std::span<double> choices = Choices(position, state);
    state[variable(position)] = static_cast<int32_t>(Pick(choices, temperature_, random));
    return 20 + (6.0 + choices.size()) * buckets_[position].inputs.size() + 6.0 * choices.size();
  });
}

uint32_t Pick(std::span<double> harmonies, double temperature, Random& random) {
  const double best = std::ranges::max(harmonies);
  double total = 0;
  for (double& entry : harmonies) {
    const double below = best - entry;
    entry = below == 0                              ? 1
            : below < kNegligibleNats * temperature ? std::exp(-below / temperature)
                                                    : 0;
    total += entry;
  }
  for (double& entry : harmonies) entry /= total;
  uint32_t picked = 0;
  double left = random.Uniform();
  for (uint32_t v = 0; v < harmonies.size() && left > 0; ++v) {
    if (harmonies[v] > 0) picked = v;
    left -= harmonies[v];
  }
  return picked;
}

}  // namespace harmonium::completion
