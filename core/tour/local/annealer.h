#pragma once

#include <vector>

#include "core/tour/local/lin_kernighan.h"
#include "core/tour/local/long_move.h"

namespace harmonium::tour {

// Annealing over local optima (Martin, Otto and Felten, 1991): kick the tour with a small double
// bridge or a long move, repair it with Lin-Kernighan, and keep the outcome or undo it by the
// Metropolis rule.
class Annealer {
 public:
  // Searches and kicks start only at nodes [begin, end), but may reach anywhere.
  Annealer(const Candidates& candidates, Tour& tour, Node begin, Node end, Random& random);

  // For a tour that is known to be a local optimum.
  void SkipDescent();

  // Whether it has yet to reach its first local optimum.
  bool descending() const { return next_to_wake_ < end_ || (!kicked_ && !search_.asleep()); }

  // Whether it is in the middle of a kick's repair, and may yet be undone.
  bool busy() const { return kicked_; }

  // Does a little of the descent or of a kick, and returns the work done. The temperature is in
  // units of the distance between neighbours where the kick lands.
  Ticks Step(double temperature);

  // While set, every change that is kept is added to it.
  void set_log(std::vector<Exchange>* log) { log_ = log; }

  // The share of the kicks since the last call that left a different tour.
  double TakeAcceptanceRate();

 private:
  Ticks Kick();
  bool PlanDoubleBridge(Node start);
  Cost Excess(Node v) const;
  void Watch(Node v);
  Node PickLongEdge();
  Node PickStart();
  Node Wander(Node from, int steps);
  void Keep();

  const Candidates& candidates_;
  Tour& tour_;
  Node begin_;
  Node end_;
  Random& random_;
  LinKernighan search_;
  LongMove long_move_;
  SubtourMerger merger_;
  Node next_to_wake_;
  Node cursor_;
  std::vector<Node> watched_;  // Nodes that had a long edge when last seen.
  std::vector<bool> is_watched_;
  Exchange journal_;
  std::vector<Exchange>* log_ = nullptr;
  bool kicked_ = false;
  double local_scale_ = 0;
  double kicks_ = 0;
  double accepted_ = 0;
};

}  // namespace harmonium::tour
