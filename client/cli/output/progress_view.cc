#include "client/cli/output/progress_view.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "absl/strings/str_format.h"

namespace harmonium::cli {

int ErrorTerminalColumns() {
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col > 0 ? size.ws_col : 80;
}

std::string Sparkline(std::span<const service::History::Point> points, size_t width) {
  constexpr std::array kBars = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::vector<double> energies(std::min(width, points.size()));
  if (energies.empty()) return "";
  for (size_t k = 0; k < energies.size(); ++k) {
    energies[k] = points[(k + 1) * points.size() / energies.size() - 1].energy;
  }
  const auto [low, high] = std::ranges::minmax(energies);
  std::string line;
  for (const double energy : energies) {
    // The square root keeps the late, small gains visible beside the first steep fall.
    const double height = high > low ? std::sqrt((energy - low) / (high - low)) : 0;
    line += kBars[std::lround(height * (kBars.size() - 1))];
  }
  return line;
}

void ProgressView::Show(const v1::Progress& progress, const service::History& history) {
  const double seconds = progress.elapsed_seconds();
  const std::pair best(progress.best_violation(), progress.best_energy());
  const std::string standing = progress.infeasible() ? std::string("infeasible      ")
                               : best.first > 0
                                   ? absl::StrFormat("broken %-9.6g", best.first)
                                   : absl::StrFormat("best %-11.12g", progress.best_objective());
  const std::string text = absl::StrFormat("%7.3fs  %s energy %-11.9g T %-8.3g", seconds, standing,
                                           progress.energy(), progress.temperature());
  if (columns_ > 0) {
    // A line that wrapped could not be rewritten.
    const auto room = static_cast<size_t>(columns_ - 1);
    const std::string fitted = text.substr(0, room);
    out_ << '\r' << fitted
         << Sparkline(history.points(), std::min<size_t>(40, room - fitted.size())) << "\x1b[K"
         << std::flush;
  } else if (best < shown_best_ || seconds >= shown_seconds_ + 1) {
    out_ << absl::StrFormat("%s accepted %.1f%%\n", text, 100 * progress.acceptance_rate());
    shown_best_ = best;
    shown_seconds_ = seconds;
  }
  shown_ = true;
}

void ProgressView::Close() {
  if (columns_ > 0 && shown_) out_ << '\n';
}

}  // namespace harmonium::cli
