#include <utility>

#include "core/formats/questions.h"
#include "core/harmony/problem.h"
#include "server/convert/knowledge.h"
#include "server/convert/problem.h"

namespace harmonium::convert {

ModelOrError ToModel(const v1::CompletionProblem& problem, Checkpoint& checkpoint) {
  ASSIGN_OR_RETURN(Draft draft, Prefixed("model.", Draft::Read(problem.model(), checkpoint)));
  Pace pace;
  ASSIGN_OR_RETURN(auto knowledge,
                   checkpoint.Run(pace, draft.Finish(checkpoint.spare_work, 0, pace)));
  const formats::Records records = ToRecords(problem.given());
  ASSIGN_OR_RETURN(const auto questions,
                   Prefixed("given: ", formats::Questions::Create(records, knowledge->features(),
                                                                  {}, checkpoint)));
  formats::Question question = questions.Read(0);
  // With one row, a value that is passed over would change the whole problem.
  question.notes.append_range(questions.notes());
  if (!question.notes.empty())
    return Invalid("given: must match the model exactly, but ", question.notes[0]);
  return std::make_shared<harmony::CompletionProblem>(std::move(knowledge),
                                                      std::move(question.given));
}

}  // namespace harmonium::convert
