#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace harmonium::completion {

// The kernels read and write whole groups of this many floats, or of half as many doubles.
inline constexpr size_t kGroup = 8;

inline size_t Padded(size_t count, size_t group = kGroup) {
  return (count + group - 1) / group * group;
}

// For adding to a matrix of one row.
inline constexpr std::array<uint32_t, 1> kFirstRow = {0};

struct AdamStep {
  float rate;
  float momentum;
  float memory;
};

struct Kernels {
  void (*exp)(double* values, size_t count);
  void (*log)(double* values, size_t count);
  void (*exp_floats)(float* values, size_t count);
  void (*log_floats)(float* values, size_t count);

  // Replaces the values by e^(scale · (value − largest)), and returns their sum.
  float (*relative_exp)(float* values, size_t count, float scale);

  // out = start + the listed rows of the matrix.
  void (*sum_rows)(const float* start, const float* matrix, size_t width,
                   std::span<const uint32_t> rows, float* out);

  // Adds scale · values to each listed row.
  void (*add_to_rows)(const float* values, float scale, float* matrix, size_t width,
                      std::span<const uint32_t> rows);

  // out = a · b, one by one. Returns the sum.
  float (*multiply)(const float* a, const float* b, size_t count, float* out);

  // scores += sign · max(0, gain − slope · |cell − value|), in groups of 2 · kGroup.
  void (*add_likeness)(const int16_t* cells, int16_t value, int16_t gain, int16_t slope,
                       int16_t sign, size_t count, int16_t* scores);

  // Lists the places whose scores reach `least`, and returns how many. It may stop at `enough`.
  size_t (*find_at_least)(const int16_t* scores, size_t count, int16_t least, size_t enough,
                          uint32_t* places);

  // One step of Kingma and Ba's optimiser.
  void (*adam)(const float* gradient, size_t count, AdamStep step, float* mean, float* square,
               float* weights);
};

// For the best instruction set that this processor has.
const Kernels& BestKernels();

}  // namespace harmonium::completion
