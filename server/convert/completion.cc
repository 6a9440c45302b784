#include <utility>

#include "core/completion/search/problem.h"
#include "core/formats/completion/questions.h"
#include "server/convert/completion_model.h"
#include "server/convert/problem.h"

namespace harmonium::convert {

ModelOrError ToModel(const v1::CompletionProblem& problem, Checkpoint& checkpoint) {
  ASSIGN_OR_RETURN(UnlearnedModel unlearned,
                   Prefixed("model.", UnlearnedModel::Read(problem.model(), checkpoint)));
  Pace pace;
  ASSIGN_OR_RETURN(auto completion_model,
                   checkpoint.Run(pace, unlearned.Finish(checkpoint.spare_work, 0, pace)));
  const tables::Records records = ToRecords(problem.given());
  ASSIGN_OR_RETURN(const auto questions,
                   Prefixed("given: ", formats::Questions::Create(
                                           records, completion_model->features(), {}, checkpoint)));
  formats::Question question = questions.Read(0);
  // With one row, a value that is passed over would change the whole problem.
  question.notes.append_range(questions.notes());
  if (!question.notes.empty())
    return Invalid("given: must match the model exactly, but ", question.notes[0]);
  return std::make_shared<completion::CompletionProblem>(std::move(completion_model),
                                                         std::move(question.given));
}

}  // namespace harmonium::convert
