#include "core/tour/evolve/crossover.h"
#include "core/tour/local/annealer.h"
#include "core/tour/prepare/assignment.h"
#include "core/tour/prepare/preprocessing.h"
#include "tests/support/runs.h"
#include "tests/support/tours.h"

namespace harmonium::tour {
namespace {

TEST(KdTree, FindsTheSameNeighboursAsAScan) {
  Random random(1);
  for (const uint32_t spread : {3, 30, 1'000'000}) {  // From mostly ties to none.
    Buffer<geometry::KdTree::Item> points;
    for (uint32_t id = 0; id < 300; ++id)
      points.push_back({{1.0 * random.Below(spread), 1.0 * random.Below(spread)}, id});
    Pace pace;
    const geometry::KdTree tree =
        Checkpoint().Run(pace, geometry::KdTree::Build(points, pace)).value();
    for (size_t k = 0; k < points.size(); ++k) {
      const Point& center = tree.items()[k].point;
      const auto north_east = [&](const Point& p) { return p[0] > center[0] && p[1] >= center[1]; };
      std::vector<double> squares;
      double nearest_north_east = kInfinity;
      for (const auto& [point, id] : points) {
        squares.push_back(geometry::SquaredDistance(center, point));
        if (north_east(point)) nearest_north_east = std::min(nearest_north_east, squares.back());
      }
      std::ranges::sort(squares);
      const geometry::KdTree::Neighbors found = tree.Around(k, 5, true);
      double found_north_east = kInfinity;
      for (size_t n = 0; n < found.count; ++n) {
        const Point& point = tree.items()[found.items[n]].point;
        ASSERT_TRUE(n >= 5 || geometry::SquaredDistance(center, point) == squares[n + 1]);
        if (north_east(point))
          found_north_east = std::min(found_north_east, geometry::SquaredDistance(center, point));
      }
      ASSERT_EQ(found_north_east, nearest_north_east);
    }
  }
}

TEST(TwoLevelList, MatchesAPlainArrayUnderRandomRearrangements) {
  Random random(2);
  Order plain(60);
  std::iota(plain.begin(), plain.end(), 0);
  TwoLevelList list(plain);
  for (int move = 0; move < 500; ++move) {
    std::ranges::rotate(plain, plain.begin() + random.Below(60));
    std::set<size_t> cuts = {0, 60};
    while (cuts.size() < 3 || random.Below(4) > 0) cuts.insert(random.Below(60));
    std::vector<Order> pieces;
    for (auto cut = cuts.begin(); *cut != 60; ++cut)
      pieces.emplace_back(plain.begin() + *cut, plain.begin() + *std::next(cut));
    random.Shuffle(pieces);
    std::vector<TwoLevelList::Stretch> stretches;
    plain.clear();
    for (Order& piece : pieces) {
      stretches.push_back({piece.front(), piece.back(), !plain.empty() && random.Coin()});
      if (stretches.back().reversed) std::ranges::reverse(piece);
      plain.insert(plain.end(), piece.begin(), piece.end());
    }
    list.Rearrange(stretches);
    for (size_t k = 0; k < 60; ++k)
      ASSERT_EQ(list.Position(plain[k]), (list.Position(plain[0]) + k) % 60);
  }
}

TEST(Annealer, EveryMovesDeltaEqualsAFullEvaluation) {
  Random random(3);
  for (int trial = 0; trial < 10; ++trial) {
    Spec spec = RandomSpec(static_cast<Kind>(trial % 5), 50, random);
    AddRules(spec, 1, 5, random);
    const auto model = Build(spec);
    Strand strand(*model, {}, 0, 1);
    const auto work = Checkpoint().Run(strand, Preprocessing::Run(*model, {}, strand)).value();
    ASSERT_NE(work, nullptr);
    const Circuit& circuit = work->circuit();
    Tour tour = Checkpoint()
                    .Run(strand, Tour::Create(work->candidates(), work->first_tour(), strand))
                    .value();
    Annealer annealer(work->candidates(), tour, 0, circuit.size(), random);
    const Cost offset = tour.length() - circuit.Length(work->first_tour());
    for (int step = 0; step < 1000; ++step) {
      annealer.Step(/*temperature=*/2);
      const Order order = tour.ToOrder();
      ASSERT_EQ(circuit.Length(order), tour.length() - offset);
      ASSERT_TRUE(tour.Has(order.front(), order.back()));
    }
  }
}

TEST(Crossover, EveryChildIsATourOfTheLengthItClaims) {
  Random random(5);
  size_t changes = 0;
  for (int trial = 0; trial < 10; ++trial) {
    Spec spec = RandomSpec(static_cast<Kind>(trial % 5), 80, random);
    AddRules(spec, 1, 0, random);
    const auto model = Build(spec);
    Strand strand(*model, {}, 0, 1);
    const auto run = [&](auto task) { return Checkpoint().Run(strand, std::move(task)).value(); };
    const auto work = run(Preprocessing::Run(*model, {}, strand));
    Crossover crossover(work->candidates(), 4, strand);
    std::vector<Tour> tours;
    while (tours.size() < 4) {
      tours.push_back(run(Tour::Create(work->candidates(), run(work->RandomTour(strand)), strand)));
      for (const Task<> task = crossover.Count(tours.back()); !task.done();) strand.Advance(task);
    }
    std::vector<Exchange> log;
    for (size_t k = 0; k < 12; ++k) {
      Tour& child = tours[k % 4];
      run(crossover.Cross(child, tours[(k + 1) % 4], work->candidates().mean_scale(), log));
      ASSERT_EQ(run(Tour::Create(work->candidates(), child.ToOrder(), strand)).length(),
                child.length());
    }
    changes += log.size();
  }
  EXPECT_GT(changes, 20);
}

TEST(Assignment, ItsPenaltiesProveItOptimal) {
  Random random(4);
  const auto model = Build(RandomSpec(Kind::kAsymmetric, 30, random));
  std::vector<uint32_t> stops(30);
  std::iota(stops.begin(), stops.end(), 0);
  const Circuit circuit(*model, stops, {});
  Penalties penalties(60);
  Pace pace;
  const Edges edges =
      Checkpoint().Run(pace, AssignSuccessors(circuit, kInfinity, penalties, pace)).value();
  std::set<Node> matched;
  for (const Edge& edge : edges) {
    matched.insert({edge.a, edge.b});
    EXPECT_EQ(Penalized(edge, penalties), 0);
    for (Node to = 0; to < 60; to += 2)
      ASSERT_GE(circuit.cost(edge.a, to) + penalties[edge.a] + penalties[to], 0);
  }
  EXPECT_EQ(matched.size(), 60);
}

}  // namespace
}  // namespace harmonium::tour
