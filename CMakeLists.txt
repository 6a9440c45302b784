cmake_minimum_required(VERSION 4.4)
project(harmonium VERSION 0.1.0 LANGUAGES C CXX)

option(HARMONIUM_PROGRAMS "Build the server and the command line" ${PROJECT_IS_TOP_LEVEL})
option(HARMONIUM_TESTS "Build the tests" ${HARMONIUM_PROGRAMS})
option(HARMONIUM_UNITY "Compile each library as one source, which is faster from scratch" ON)
option(HARMONIUM_WERROR "Treat warnings as errors" OFF)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Harmonium needs GCC 16, and this is ${CMAKE_CXX_COMPILER_VERSION}")
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # There are none, and the scan reads every source twice.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(proto)
add_subdirectory(core)
add_subdirectory(client)

if(HARMONIUM_PROGRAMS)
  add_subdirectory(flags)
  add_subdirectory(server)
  add_custom_target(programs DEPENDS harmonium harmoniumd)
  include(cmake/install.cmake)
endif()

if(HARMONIUM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
