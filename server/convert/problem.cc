#include "server/convert/problem.h"

#include <string>
#include <string_view>

#include "core/formats/lines.h"
#include "server/convert/files.h"
#include "server/convert/json.h"

namespace harmonium::convert {
namespace {

ModelOrError FamilyToModel(const v1::Problem& problem, const formats::RouteChoices& route,
                           Checkpoint& checkpoint) {
  if (!problem.has_tour()) RETURN_IF_ERROR(route.ExpectNone());
  switch (problem.kind_case()) {
    case v1::Problem::kQuadratic:
      return Prefixed("quadratic.", ToModel(problem.quadratic(), checkpoint));
    case v1::Problem::kTour:
      return Prefixed("tour.", ToModel(problem.tour(), route, checkpoint));
    case v1::Problem::kConstraints:
      return Prefixed("constraints.", ToModel(problem.constraints(), checkpoint));
    case v1::Problem::kCompletion:
      return Prefixed("completion.", ToModel(problem.completion(), checkpoint));
    case v1::Problem::kFile:
      return Invalid("file: a JSON problem can't hold another file");
    case v1::Problem::KIND_NOT_SET:
      break;
  }
  return Invalid("kind: no problem is given");
}

}  // namespace

ModelOrError ToModel(const v1::ProblemFile& file, Checkpoint& checkpoint) {
  const formats::RouteChoices route{file.open(), file.start(), file.end()};
  const std::string_view bytes = ContentOf(file);
  ASSIGN_OR_RETURN(const std::string format, FormatOf(file));
  if (format != "json") return formats::Read(format, bytes, checkpoint, route);
  ASSIGN_OR_RETURN(const std::string_view text, PlainText(bytes));
  v1::Problem problem;
  RETURN_IF_ERROR(ParseJson(text, problem, checkpoint));
  return FamilyToModel(problem, route, checkpoint);
}

ModelOrError ToModel(const v1::Problem& problem, Checkpoint& checkpoint) {
  if (problem.has_file()) return Prefixed("problem.file: ", ToModel(problem.file(), checkpoint));
  return Prefixed("problem.", FamilyToModel(problem, {}, checkpoint));
}

}  // namespace harmonium::convert
