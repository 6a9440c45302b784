#include "core/quadratic/kernels/kernels.h"

#include <array>
#include <iterator>
#include <numeric>

#include "core/quadratic/kernels/replicas.h"
#include "core/quadratic/kernels/thresholds.h"
#include "tests/support/instruction_sets.h"
#include "tests/support/quadratic.h"
#include "tests/support/runs.h"

namespace harmonium::quadratic {
namespace {

class Kernels : public OnEveryInstructionSet {};

INSTANTIATE_TEST_SUITE_P(EveryTarget, Kernels, OnEveryInstructionSet::All());

constexpr size_t kSize = 2 * kMostLanes;

// A plain integer Ising problem, with weights up to `most` on one pair in `sparsity`.
struct Reference {
  Reference(int64_t most, uint32_t sparsity, Random& random) {
    const auto draw = [&] { return random.Below(2 * most + 1) - most; };
    for (size_t i = 0; i < kSize; ++i) {
      field[i] = draw();
      for (size_t j = 0; j < i; ++j)
        weight[i][j] = weight[j][i] = random.Below(sparsity) == 0 ? draw() : 0;
    }
  }

  int64_t Local(size_t i, const Spins& spins) const {
    return std::inner_product(spins.begin(), spins.end(), weight[i].begin(), field[i]);
  }
  int64_t Bias(size_t i) const { return Local(i, Spins(kSize, -1)); }

  bool Update(size_t i, Spins& spins, int64_t threshold) const {
    const bool flips = -spins[i] * Local(i, spins) <= threshold;
    if (flips) spins[i] = static_cast<int8_t>(-spins[i]);
    return flips;
  }

  std::array<std::array<int64_t, kSize>, kSize> weight{};
  std::array<int64_t, kSize> field{};
};

template <typename T>
void CheckLanes(int64_t most) {
  Random random(most);
  const Reference reference(most, 8, random);
  const auto kernels = std::get<LaneKernels<T>>(BestKernels());
  const size_t lanes = kernels.lanes;
  std::vector<uint32_t> row_start = {0};
  std::vector<uint32_t> neighbor;
  std::vector<T> twice;
  std::vector<T> bias;
  for (size_t i = 0; i < kSize; ++i) {
    for (size_t j = 0; j < kSize; ++j) {
      if (reference.weight[i][j] == 0) continue;
      neighbor.push_back(j * lanes);
      twice.push_back(static_cast<T>(2 * reference.weight[i][j]));
    }
    row_start.push_back(neighbor.size());
    bias.push_back(static_cast<T>(reference.Bias(i)));
  }
  neighbor.resize(neighbor.size() + kPrefetchDistance);
  const std::vector<T> field(reference.field.begin(), reference.field.end());
  std::vector<Spins> replicas;
  Buffer<T> spins(kSize * lanes);
  for (size_t l = 0; l < lanes; ++l) {
    replicas.push_back(RandomSpins(kSize, random));
    for (size_t i = 0; i < kSize; ++i) spins[i * lanes + l] = replicas[l][i] > 0 ? -1 : 0;
  }
  const LaneView<T> view{row_start.data(), neighbor.data(), twice.data(), bias.data(),
                         field.data(),     spins.data(),    true};
  Thresholds<T> thresholds;
  thresholds.Set(2.0 * most);

  uint32_t seed = 7;
  const size_t flips = kernels.sweep(view, 0, kSize, thresholds.data(), seed);
  size_t expected_flips = 0;
  for (size_t i = 0; i < kSize; ++i) {
    const T* threshold = thresholds.data() + NextThresholdOffset(seed);
    for (size_t l = 0; l < lanes; ++l)
      expected_flips += reference.Update(i, replicas[l], threshold[l]);
  }
  EXPECT_EQ(flips, expected_flips);

  std::vector<uint8_t> parents(lanes);
  for (size_t l = 0; l < lanes; ++l) parents[l] = l % 3 == 2 ? l - 2 : l;
  kernels.clone(spins.data(), 0, kSize, parents.data());
  std::array<int64_t, kMostLanes> energies{};
  kernels.add_energies(view, 0, kSize, energies.data());
  for (size_t l = 0; l < lanes; ++l) {
    const Spins& expected = replicas[parents[l]];
    int64_t twice_energy = 0;
    for (size_t i = 0; i < kSize; ++i) {
      ASSERT_EQ(spins[i * lanes + l], expected[i] > 0 ? -1 : 0);
      twice_energy += expected[i] * (reference.Local(i, expected) + reference.field[i]);
    }
    EXPECT_EQ(energies[l], twice_energy);
  }
}

TEST_P(Kernels, LanesMatchTheReference) {
  CheckLanes<int8_t>(4);
  CheckLanes<int16_t>(1000);
  CheckLanes<int32_t>(60'000'000);
}

template <typename Weight, typename T>
void CheckDense(int64_t most) {
  Random random(most);
  const Reference reference(most, 1, random);
  const auto kernels = std::get<DenseKernels<Weight, T>>(BestKernels());
  constexpr size_t kStride = kSize / kColumnsPer<Weight>;
  Buffer<Weight> matrix(kSize * kStride);
  Buffer<Unpacked<Weight>> diagonal;
  Buffer<T> bias;
  for (size_t i = 0; i < kSize; ++i) {
    const std::vector<Unpacked<Weight>> row(reference.weight[i].begin(), reference.weight[i].end());
    PackRow(row.data(), kSize, kernels.lanes, &matrix[i * kStride]);
    std::copy_n(&row[i / kMostLanes * kMostLanes], kMostLanes, std::back_inserter(diagonal));
    bias.push_back(static_cast<T>(reference.Bias(i)));
  }
  Buffer<T> half_sum(kSize, 0);
  Buffer<T> spins(kSize, 0);
  const DenseView<Weight, T> view{kSize,       matrix.data(),   diagonal.data(),
                                  bias.data(), half_sum.data(), spins.data()};
  Spins expected = RandomSpins(kSize, random);
  for (size_t i = 0; i < kSize; ++i) {
    if (expected[i] > 0) kernels.flip(view, i);
  }
  Thresholds<T> thresholds;
  thresholds.Set(8.0 * most);
  for (uint32_t sweep = 0; sweep < 4; ++sweep) {
    const bool together = sweep % 2 == 1;
    (together ? kernels.sweep_together : kernels.sweep)(view, 0, kSize, thresholds.data(), sweep);
    uint32_t seed = sweep;
    for (size_t first = 0; first < kSize; first += kernels.lanes) {
      const T* threshold = thresholds.data() + NextThresholdOffset(seed);
      const Spins before = expected;
      for (size_t i = first; i < first + kernels.lanes; ++i) {
        Spins seen = together ? before : expected;
        reference.Update(i, seen, threshold[i - first]);
        expected[i] = seen[i];
      }
    }
  }
  for (size_t i = 0; i < kSize; ++i) {
    ASSERT_EQ(spins[i], expected[i] > 0 ? -1 : 0);
    ASSERT_EQ(bias[i] + 2 * half_sum[i], reference.Local(i, expected));
  }
}

TEST_P(Kernels, DenseMatchesTheReference) {
  CheckDense<Trits, int16_t>(1);
  CheckDense<int8_t, int16_t>(127);
  CheckDense<int16_t, int32_t>(32767);
}

TEST_P(Kernels, ThresholdsAreScaledDrawsUpToACeiling) {
  Thresholds<int8_t> thresholds;
  thresholds.Set(64);
  for (size_t k = 0; k < kThresholdCount; ++k) {
    ASSERT_EQ(thresholds.data()[k], std::min(126, static_cast<int>(32 * ExponentialDraws()[k])));
  }
}

TEST_P(Kernels, EnumerationFindsTheBruteForceMinimum) {
  Random random(5);
  const Spec spec = RandomSpec(Form::kIsing, 13, 70, true, random);
  EXPECT_EQ(ObjectiveOf(Solve(Build(spec))), BruteForce(spec).front());
}

// A round's energies come from the kernel's integers, and are trusted where the layout is exact.
TEST_P(Kernels, EveryLayoutReportsTheTrueEnergies) {
  Random random(9);
  for (const auto& [terms, most] :
       {std::pair{400, 2}, {400, 40}, {400, 100'000}, {30'000, 2}, {30'000, 60}}) {
    const auto draw = [most = most](Random& source) {
      return SmallInteger(source) * (source.Below(20) == 0 ? most : 1);
    };
    const auto model = Build(RandomSpec(Form::kIsing, 150, terms, true, random, draw));
    Strand strand(*model, {}, 0, 1);
    const auto run = [&](auto task) { return Checkpoint().Run(strand, std::move(task)).value(); };
    const auto layout = run(ChooseLayout(model->ising(), strand));
    ASSERT_TRUE(layout->exact);
    const auto replicas = layout->NewReplicas();
    for (Task<> task = replicas->Randomize(strand); !task.done();) strand.Advance(task);
    EXPECT_GT(run(replicas->Sweep(most, strand)), 0);
    const size_t last = replicas->count() - 1;
    const Spins spins = run(replicas->Extract(last, strand));
    EXPECT_EQ(run(replicas->Energies(strand))[last], run(model->ising().Energy(spins, strand)));
  }
}

}  // namespace
}  // namespace harmonium::quadratic
