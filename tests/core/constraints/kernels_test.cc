#include "core/constraints/kernels/kernels.h"

#include <algorithm>
#include <array>

#include "core/anneal/random.h"
#include "core/anneal/solution.h"
#include "core/base/buffer.h"
#include "gtest/gtest.h"
#include "tests/support/instruction_sets.h"

namespace harmonium::constraints {
namespace {

constexpr size_t kSide = 21;
constexpr size_t kWidth = 2 * kRowPadding;

class ConstraintKernels : public OnEveryInstructionSet {
 protected:
  template <typename T = double>
  Buffer<T> Draw(uint32_t bound = 50) {
    Buffer<T> cells(kWidth * kWidth);
    for (T& cell : cells) cell = static_cast<T>(random_.Below(bound));
    return cells;
  }

  Random random_{1};
};

INSTANTIATE_TEST_SUITE_P(EveryTarget, ConstraintKernels, OnEveryInstructionSet::All());

TEST_P(ConstraintKernels, AddDifferenceStopsAtItsCount) {
  const auto plus = Draw();
  const auto minus = Draw();
  auto out = Draw();
  auto expected = out;
  for (size_t k = 0; k < kSide; ++k) expected[k + 1] += 3 * (plus[k] - minus[k]);
  BestKernels().add_difference(3, plus.data(), minus.data(), kSide, &out[1]);
  EXPECT_EQ(out, expected);
}

TEST_P(ConstraintKernels, LeastSeesEveryValueAndNoOther) {
  const auto values = Draw(1000);
  for (size_t count = 1; count < 200; ++count) {
    const double* first = &values[count];
    EXPECT_EQ(BestKernels().least(first, count % 19 + 1),
              *std::min_element(first, first + count % 19 + 1));
  }
}

TEST_P(ConstraintKernels, CheapestFreeSkipsBarredCells) {
  const auto counts = Draw<int32_t>(1000);
  const auto free_at = Draw<int32_t>();
  const std::array<uint32_t, 3> rows = {4, 0, 9};
  std::array<int32_t, 3> out{};
  BestKernels().cheapest_free(counts.data(), free_at.data(), kWidth, rows, 25, out.data());
  for (size_t k = 0; k < rows.size(); ++k) {
    int32_t least = INT32_MAX;
    for (size_t cell = rows[k] * kWidth; cell < (rows[k] + 1) * kWidth; ++cell) {
      if (free_at[cell] <= 25) least = std::min(least, counts[cell]);
    }
    EXPECT_EQ(out[k], least);
  }
}

TEST_P(ConstraintKernels, UpdateSwapsFollowsItsFormula) {
  const auto flow = Draw();
  const auto by_place = Draw();
  const auto by_item = Draw();
  const auto before = Draw();
  auto costs = before;
  auto swaps = before;
  BestKernels().update_swaps(flow.data(), by_place.data(), by_item.data(), kWidth, kSide,
                             costs.data(), swaps.data());
  for (size_t i = 0; i < kSide; ++i) {
    for (size_t j = 0, cell = i * kWidth; j < kSide; ++j, ++cell) {
      ASSERT_EQ(costs[cell], before[cell] + flow[i] * by_place[j]);
      if (j >= i) continue;

      ASSERT_EQ(swaps[cell], before[cell] - (flow[i] - flow[j]) * (by_item[i] - by_item[j]));
    }
  }
}

TEST_P(ConstraintKernels, BestSwapIsTheLeastThatIsFreeOrTempting) {
  auto swaps = Draw(100'000);
  const auto free_at = Draw();
  for (const double tempting : {0, 3000}) {
    double least = kInfinity;
    for (size_t cell = 0; cell < swaps.size(); ++cell) {
      if (cell % kWidth >= cell / kWidth || cell / kWidth >= kSide) swaps[cell] = kInfinity;
      if (free_at[cell] <= 3 || swaps[cell] < tempting) least = std::min(least, swaps[cell]);
    }
    const auto [i, j] =
        BestKernels().best_swap(swaps.data(), free_at.data(), kWidth, kSide, 3, tempting);
    EXPECT_EQ(swaps[i * kWidth + j], least);
  }
}

}  // namespace
}  // namespace harmonium::constraints
