// What most tests include.

#include "cmake/precompiled/core.h"
#include "gmock/gmock.h"
