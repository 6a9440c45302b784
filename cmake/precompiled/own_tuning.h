#pragma once

// Where a library's sources are compiled as one, gives each its own Tuning. The build defines
// HARMONIUM_SOURCE anew before each source.

#include "core/base/status_macros.h"

#define Tuning HARMONIUM_JOIN(Tuning_, HARMONIUM_SOURCE)
#define kTuning HARMONIUM_JOIN(kTuning_, HARMONIUM_SOURCE)
