#pragma once

#include <limits>
#include <ostream>
#include <span>
#include <string>
#include <utility>

#include "server/service/files/history.h"

namespace harmonium::cli {

// Shows progress as one live line on a terminal, and as plain lines anywhere else.
class ProgressView {
 public:
  // `columns` is the terminal's width, or 0 for plain lines.
  ProgressView(std::ostream& out, int columns) : out_(out), columns_(columns) {}

  void Show(const v1::Progress& progress, const service::History& history);

  // Leaves the cursor on a fresh line.
  void Close();

 private:
  std::ostream& out_;
  int columns_;
  bool shown_ = false;
  std::pair<double, double> shown_best_ = {std::numeric_limits<double>::infinity(),
                                           0};  // Violation and energy.
  double shown_seconds_ = 0;
};

// The width of the terminal on standard error, or 0 if it is none.
int ErrorTerminalColumns();

// The energy over the whole run, in at most `width` bars.
std::string Sparkline(std::span<const service::History::Point> points, size_t width);

}  // namespace harmonium::cli
