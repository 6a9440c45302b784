#pragma once

#include <vector>

#include "harmonium/v1/result.pb.h"

namespace harmonium::service {

// A run's progress, thinned evenly as it grows. The first and the latest points are always kept.
class History {
 public:
  struct Point {
    double seconds;
    double energy;
    double best_energy;
    double temperature;
  };

  void Add(const v1::Progress& progress) {
    constexpr size_t kMostPoints = 2000;
    if (seen_ > 0 && (seen_ - 1) % stride_ != 0) points_.pop_back();
    if (points_.size() == kMostPoints) {
      for (size_t k = 0; k < kMostPoints / 2; ++k) points_[k] = points_[2 * k];
      points_.resize(kMostPoints / 2);
      stride_ *= 2;
    }
    ++seen_;
    points_.push_back({progress.elapsed_seconds(), progress.energy(),
                       progress.best_energy() + progress.best_violation(), progress.temperature()});
  }

  const std::vector<Point>& points() const { return points_; }

 private:
  std::vector<Point> points_;
  size_t seen_ = 0;
  size_t stride_ = 1;
};

}  // namespace harmonium::service
