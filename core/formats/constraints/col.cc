// DIMACS graphs, to be coloured with as few colours as possible.

#include <algorithm>
#include <array>

#include "absl/container/flat_hash_set.h"
#include "core/base/text.h"
#include "core/constraints/model/kinds/all_different.h"
#include "core/constraints/model/kinds/comparison.h"
#include "core/constraints/portfolio/solvable.h"
#include "core/formats/lines.h"
#include "core/formats/readers.h"

namespace harmonium::formats {
namespace {

using constraints::Term;

struct Edge {
  std::array<Term, 2> ends;
  constraints::Origin origin;
};

// Returns each edge once. A file may list both directions, and count either way in its header.
absl::StatusOr<std::vector<Edge>> ReadEdges(Lines& lines, int64_t size, int64_t declared,
                                            Checkpoint& checkpoint) {
  std::vector<Edge> edges;
  absl::flat_hash_set<std::pair<uint32_t, uint32_t>> seen;
  uint32_t rows = 0;
  uint32_t loops = 0;
  bool has_weights = false;
  while (lines.Next()) {
    if (lines.Take("n")) {
      has_weights = true;
      continue;
    }
    ++rows;
    if (!lines.Take("e")) {
      return lines.Error("expected an edge, \"e FROM TO\", but found ", Quoted(lines.Word()));
    }
    ASSIGN_OR_RETURN(const uint32_t a, lines.Integer("the first vertex", 1, size));
    ASSIGN_OR_RETURN(const uint32_t b, lines.Integer("the second vertex", 1, size));
    RETURN_IF_ERROR(lines.ExpectLineEnd());
    // Some published graphs have loops, which their known colourings ignore.
    loops += a == b ? 1 : 0;
    if (a == b) continue;
    if (!seen.emplace(std::min(a, b), std::max(a, b)).second) continue;
    edges.push_back({{Term{a - 1}, Term{b - 1}}, {rows - 1, static_cast<uint32_t>(lines.line())}});
  }
  RETURN_IF_ERROR(lines.status());
  const bool counts_both_ways = rows == edges.size() && 2 * int64_t{rows} == declared;
  if ((rows < declared && !counts_both_ways) || std::ssize(edges) > declared) {
    return lines.Error("the file has ", rows, " edges, but the header declares ", declared);
  }
  if (has_weights) checkpoint.Note("the vertices' weights are ignored");
  if (loops > 0) checkpoint.Note("edges from a vertex to itself are ignored: ", loops);
  return edges;
}

}  // namespace

ModelOrError ReadColouring(std::string_view text, Checkpoint& checkpoint) {
  Lines lines(text, "cC", checkpoint);
  if (!lines.Next() || !lines.Take("p") || !lines.AtLetter()) {
    return lines.Error("expected the header \"p edge VERTICES EDGES\"");
  }
  lines.Word();  // Files say "edge", "edges" or "col".
  ASSIGN_OR_RETURN(const int64_t size,
                   lines.Integer("the header's vertex count", 0, constraints::kMostVariables));
  ASSIGN_OR_RETURN(const int64_t declared,
                   lines.Integer("the header's edge count", 0, constraints::kMostTerms));
  RETURN_IF_ERROR(lines.ExpectLineEnd());
  ASSIGN_OR_RETURN(const std::vector<Edge> edges, ReadEdges(lines, size, declared, checkpoint));

  // One colour more than the highest degree is always enough.
  std::vector<int32_t> degrees(size + 1);
  for (const Edge& edge : edges) {
    for (const Term& end : edge.ends) ++degrees[end.variable];
  }
  constraints::Spec spec(false, checkpoint);
  ASSIGN_OR_RETURN(const auto* colours, spec.variables().Range(0, std::ranges::max(degrees)));
  RETURN_IF_ERROR(spec.variables().Add(colours, size));
  constraints::Rule* differ = spec.Make<constraints::Comparison>(false);
  for (const Edge& edge : edges) {
    RETURN_IF_ERROR(spec.Add(differ, edge.ends, constraints::kHard, edge.origin));
  }
  RETURN_IF_ERROR(
      spec.AddToObjective(spec.Make<constraints::DistinctValues>(), spec.EveryVariable()));
  spec.NameObjective({"colours"});
  return constraints::Solvable(std::move(spec));
}

}  // namespace harmonium::formats
