#include "server/service/files/plot.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace harmonium::service {
namespace {

using Point = History::Point;

constexpr double kWidth = 760;
constexpr double kMapWidth = 440;
constexpr const char* kCurrent = "#7fa8d1";
constexpr const char* kBest = "#12406e";
constexpr const char* kHeat = "#c2500f";
constexpr double kLeft = 100;
constexpr double kRight = 740;

struct Axis {
  Axis(double least, double most, double first_pixel, double last_pixel)
      : low(least), high(most), from(first_pixel), to(last_pixel) {
    if (high - low > 1e-9 * std::abs(high)) return;
    const double margin = high == 0 ? 1 : std::abs(high) / 100;
    low -= margin;
    high += margin;
  }

  double Pixel(double value) const {
    return std::lerp(from, to, std::clamp((value - low) / (high - low), 0.0, 1.0));
  }

  // Three to eight round numbers.
  std::vector<double> Ticks() const {
    double step = std::pow(10, std::floor(std::log10((high - low) / 3)));
    if ((high - low) / step > 8) step *= (high - low) / step > 15 ? 5 : 2;
    std::vector<double> ticks;
    for (int64_t k = std::llround(std::ceil(low / step)); static_cast<double>(k) * step <= high;
         ++k) {
      ticks.push_back(static_cast<double>(k) * step);
    }
    return ticks;
  }

  double low;
  double high;
  double from;
  double to;
};

std::string Text(double x, double y, const char* anchor, const char* color, std::string text) {
  // XML allows no control characters, even escaped.
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  return absl::StrFormat("<text x='%.1f' y='%.1f' text-anchor='%s' fill='%s'>%s</text>\n", x, y,
                         anchor, color,
                         absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}}));
}

std::string Grid(const Axis& y) {
  std::string svg;
  for (const double tick : y.Ticks()) {
    absl::StrAppendFormat(&svg, "<path d='M%.0f %.1fH%.0f' stroke='#e4e4e4'/>\n", kLeft,
                          y.Pixel(tick), kRight);
    svg += Text(kLeft - 8, y.Pixel(tick) + 4, "end", "#555", absl::StrFormat("%.10g", tick));
  }
  return svg;
}

std::string Curve(std::span<const Point> points, const Axis& x, const Axis& y,
                  double Point::* value, const char* color) {
  std::string svg =
      absl::StrFormat("<polyline fill='none' stroke='%s' stroke-width='1.5' points='", color);
  for (const Point& point : points) {
    absl::StrAppendFormat(&svg, "%.1f,%.1f ", x.Pixel(point.seconds), y.Pixel(point.*value));
  }
  return svg + "'/>\n";
}

std::string Panels(std::span<const Point> points) {
  // The first answer is far worse than all the rest, and would flatten them.
  const std::span<const Point> settled = points.subspan(points.size() > 3 ? 1 : 0);
  const Axis time(0, points.back().seconds, kLeft, kRight);
  const Axis energy(
      std::min(points.back().best_energy, std::ranges::min(settled, {}, &Point::energy).energy),
      std::max(settled.front().best_energy, std::ranges::max(settled, {}, &Point::energy).energy),
      270, 50);
  const double hottest = std::ranges::max(points, {}, &Point::temperature).temperature;
  const Axis heat(0, hottest > 0 ? hottest : 1, 410, 310);

  std::string svg = Grid(energy) + Grid(heat);
  svg += Curve(points, time, energy, &Point::energy, kCurrent);
  svg += Curve(points, time, energy, &Point::best_energy, kBest);
  svg += Curve(points, time, heat, &Point::temperature, kHeat);
  svg += Text(kLeft, 42, "start", kCurrent, "energy") +
         Text(kLeft + 60, 42, "start", kBest, "best energy");
  svg += Text(kLeft, 302, "start", kHeat, "temperature");
  for (const double tick : time.Ticks()) {
    svg += Text(time.Pixel(tick), 428, "middle", "#555", absl::StrFormat("%g s", tick));
  }
  return svg;
}

struct Route {
  std::vector<std::array<double, 2>> stops;  // In visiting order; the second axis points up.
  std::vector<std::string> labels;           // Empty, or one per stop.
  bool closed = true;
};

std::optional<Route> RouteOf(const v1::Result& result) {
  const v1::TourDetails& tour = result.tour();
  const v1::Solution& solution = result.solution();
  Route route{.labels = {solution.labels().begin(), solution.labels().end()},
              .closed = !tour.open()};
  for (const int32_t stop : solution.values()) {
    if (stop < 0 || stop >= std::min(tour.x_size(), tour.y_size())) return std::nullopt;
    route.stops.push_back({tour.x(stop), tour.y(stop)});
  }
  return route.stops.empty() ? std::nullopt : std::optional(route);
}

std::string Map(const Route& route) {
  constexpr double kSide = 360;
  constexpr size_t kMostMarked = 60;
  const auto extent = [&](size_t axis) {
    return std::ranges::minmax(route.stops, {}, [axis](const auto& stop) { return stop[axis]; });
  };
  const auto [west, east] = extent(0);
  const auto [south, north] = extent(1);
  const double span = std::max({east[0] - west[0], north[1] - south[1], 1e-300});
  const double middle_x = std::midpoint(west[0], east[0]);
  const double middle_y = std::midpoint(south[1], north[1]);
  std::string line;
  std::string marks;
  for (size_t k = 0; k < route.stops.size(); ++k) {
    const double x = kWidth + kMapWidth / 2 + (route.stops[k][0] - middle_x) / span * kSide;
    const double y = 235 - (route.stops[k][1] - middle_y) / span * kSide;
    absl::StrAppendFormat(&line, "%.2f,%.2f ", x, y);
    if (k > 0 && route.stops.size() > kMostMarked) continue;
    absl::StrAppendFormat(&marks, "<circle cx='%.1f' cy='%.1f' r='%d' fill='%s'/>\n", x, y,
                          k == 0 ? 4 : 2, k == 0 ? kHeat : kBest);
    if (!route.labels.empty()) marks += Text(x, y - 6, "middle", "#555", route.labels[k]);
  }
  return absl::StrFormat(
      "<%s fill='none' stroke='%s' stroke-width='%.2f' stroke-linejoin='round' points='%s'/>\n%s",
      route.closed ? "polygon" : "polyline", kBest,
      std::min(1.5, 50 / std::sqrt(route.stops.size())), line, marks);
}

}  // namespace

std::string PlotRun(const std::string& name, const History& history, const v1::Result& result) {
  const std::string title =
      result.has_solution()
          ? absl::StrFormat("%s: %s %.12g", name, result.objective_name(), result.objective())
          : name;
  const std::optional<Route> route = RouteOf(result);
  const double width = kWidth + (route ? kMapWidth : 0);
  return absl::StrFormat(
      "<svg xmlns='http://www.w3.org/2000/svg' width='%1$.0f' height='440' viewBox='0 0 %1$.0f "
      "440' "
      "font-family='sans-serif' font-size='12'>\n<rect width='100%%' height='100%%' "
      "fill='white'/>\n"
      "%2$s%3$s%4$s</svg>\n",
      width, Text(width / 2, 20, "middle", "black", title),
      history.points().empty() ? "" : Panels(history.points()), route ? Map(*route) : "");
}

}  // namespace harmonium::service
