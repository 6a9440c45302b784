#include "core/tables/sheet.h"

#include "core/anneal/random.h"
#include "gtest/gtest.h"

namespace harmonium::tables {
namespace {

TEST(Sheet, RawRowsAreTheCellsAsTheyWereWritten) {
  const std::vector<std::string> cells = {
      "", "a", " b ", "5\"", "\"x;y\"", "\"two\nlines\"", "\"\"\"q\"\"\"", "\"a\r\n\r\nb\" "};
  const std::vector<std::string> endings = {"\n", "\r\n", "\r", "\n\n", "\r\n \r\n"};
  Random random(1);
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<std::vector<std::string>> written(1 + random.Below(4));
    std::string text;
    for (std::vector<std::string>& row : written) {
      for (uint32_t count = 2 + random.Below(3); count > 0; --count) {
        text += row.emplace_back(cells[random.Below(cells.size())]) + (count > 1 ? ";" : "");
      }
      if (&row != &written.back() || random.Coin()) text += endings[random.Below(endings.size())];
    }
    std::vector<std::vector<std::string>> read;
    const auto take = [&](size_t /*line*/, const std::vector<std::string_view>& raw) {
      read.emplace_back(raw.begin(), raw.end());
    };
    ASSERT_TRUE(Sheet::ForEachRawRow(text, ';', take).ok()) << text;
    EXPECT_EQ(read, written) << text;
  }
}

}  // namespace
}  // namespace harmonium::tables
