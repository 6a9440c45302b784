// What most code that speaks gRPC includes.

#include "cmake/precompiled/messages.h"
#include "grpcpp/grpcpp.h"
