#pragma once

#include "core/completion/learned/learned.h"
#include "core/completion/model/answer.h"

namespace harmonium::completion {

// The work that learning this table deserves. It takes less where less will do.
Ticks LearningBudget(const Examples& examples);

// Tries each kind of trace at several sizes and penalties on held-back rows, picks a mix of them,
// and fits that to all the rows. With less effort it tries less.
Task<Learned> Learn(Examples examples, Budget& budget);

}  // namespace harmonium::completion
