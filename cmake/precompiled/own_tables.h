#pragma once

// Where the generated messages are compiled as one, gives each proto its own copy of the two tables
// that protoc names alike in every file. The build defines HARMONIUM_SOURCE anew before each
// source.

#include <google/protobuf/generated_message_reflection.h>  // It has members of the same names.

#define HARMONIUM_PASTE(name, source) name##source
#define HARMONIUM_OWN(name, source) HARMONIUM_PASTE(name, source)
#define schemas HARMONIUM_OWN(schemas_, HARMONIUM_SOURCE)
#define file_default_instances HARMONIUM_OWN(file_default_instances_, HARMONIUM_SOURCE)
