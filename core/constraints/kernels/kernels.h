#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace harmonium::constraints {

// Rows are padded to a multiple of this, and aligned.
inline constexpr size_t kRowPadding = 16;

struct Kernels {
  // out += scale · (plus − minus)
  void (*add_difference)(double scale, const double* plus, const double* minus, size_t count,
                         double* out);

  double (*least)(const double* values, size_t count);

  // For each listed row, the least count whose `free_at` has come, or a very large one.
  void (*cheapest_free)(const int32_t* counts, const int32_t* free_at, size_t width,
                        std::span<const uint32_t> rows, int32_t now, int32_t* out);

  // costs[i][k] += flow[i] · by_place[k], and
  // swaps[i][j] −= (flow[i] − flow[j]) · (by_item[i] − by_item[j]) below the diagonal.
  void (*update_swaps)(const double* flow, const double* by_place, const double* by_item,
                       size_t width, size_t side, double* costs, double* swaps);

  // The row and column of the least swap below the diagonal whose `free_at` has come or which is
  // below `tempting`; or two zeros. The cells from the diagonal on are infinite.
  std::pair<size_t, size_t> (*best_swap)(const double* swaps, const double* free_at, size_t width,
                                         size_t side, double now, double tempting);
};

// The kernels for the best instruction set that this processor has.
Kernels BestKernels();

}  // namespace harmonium::constraints
