#pragma once

#include <string>

#include "server/service/files/history.h"

namespace harmonium::service {

// An SVG picture of the energy and the temperature over time, with the result's route beside them
// if it has coordinates. The title is the problem's name and the objective.
std::string PlotRun(const std::string& name, const History& history, const v1::Result& result);

}  // namespace harmonium::service
