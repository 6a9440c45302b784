#include "core/base/fiber.h"

#include <atomic>

#include "gtest/gtest.h"

namespace harmonium {
namespace {

// The body claims no work, so its slice lasts until the test lets it end.
TEST(Fiber, StandsStillWhileItsOwnerIsAway) {
  std::atomic<bool> owner_is_away = false;
  std::atomic<int> steps_alone = 0;
  std::atomic<bool> may_end = false;
  Fiber fiber([&] {
    while (!may_end && fiber.Spend(0)) steps_alone += owner_is_away ? 1 : 0;
  });
  Pace pace;
  const Task<> slice = fiber.Slice(kTicksPerUnit, pace);
  for (int turn = 0; turn < 5; ++turn) {
    pace.Advance(slice);
    owner_is_away = true;
    for (int look = 0; look < 1000; ++look) std::this_thread::yield();
    owner_is_away = false;
  }
  EXPECT_FALSE(slice.done());
  may_end = true;
  while (!slice.done()) pace.Advance(slice);
  EXPECT_TRUE(fiber.done());
  EXPECT_EQ(steps_alone, 0);
}

}  // namespace
}  // namespace harmonium
