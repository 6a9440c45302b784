// What most code that handles the API's messages includes.

#include "cmake/precompiled/core.h"
#include "harmonium/v1/service.pb.h"
