// QAPLIB: the size, a square of flows and a square of distances.

#include "core/constraints/model/kinds/all_different.h"
#include "core/constraints/model/kinds/pairwise.h"
#include "core/constraints/portfolio/solvable.h"
#include "core/formats/lines.h"
#include "core/formats/readers.h"

namespace harmonium::formats {

ModelOrError ReadQaplib(std::string_view text, Checkpoint& checkpoint) {
  constexpr int64_t kLargest = 2048;
  Lines lines(text, "#", checkpoint);
  ASSIGN_OR_RETURN(const int64_t size, lines.NextInteger("the size", 1, kLargest));
  const size_t first_line = lines.line();
  const size_t cells = size * size;
  std::vector<double> numbers;
  size_t beside_size = 0;
  while (lines.SeekWord() && numbers.size() <= 2 * cells + beside_size) {
    beside_size += lines.line() == first_line ? 1 : 0;
    ASSIGN_OR_RETURN(numbers.emplace_back(), lines.Number("an entry"));
  }
  RETURN_IF_ERROR(lines.status());
  // Some copies give the best known cost, or bounds on it, after the size.
  const size_t extra = beside_size <= 2 && size > 2 ? beside_size : 0;
  if (numbers.size() != 2 * cells + extra) {
    return lines.Error(
        "a size of ", size, " needs ", 2 * cells, " entries, but the file has ",
        numbers.size() > 2 * cells + extra ? "more" : absl::StrCat(numbers.size() - extra));
  }
  const std::span<const double> flows = std::span(numbers).subspan(extra, cells);

  constraints::Spec spec(false, checkpoint);
  RETURN_IF_ERROR(spec.variables().Add(*spec.variables().Range(0, size - 1), size));
  const std::vector<constraints::Term> all = spec.EveryVariable();
  spec.Name(0, "each place once");
  RETURN_IF_ERROR(spec.Add(spec.Make<constraints::AllDifferent>(), all, constraints::kHard, {}));
  RETURN_IF_ERROR(spec.AddToObjective(
      spec.Make<constraints::Pairwise>(constraints::Pairwise::FlowsOf(flows, size),
                                       std::vector(numbers.end() - cells, numbers.end())),
      all));
  return constraints::Solvable(std::move(spec));
}

}  // namespace harmonium::formats
