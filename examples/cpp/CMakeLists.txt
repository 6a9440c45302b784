cmake_minimum_required(VERSION 4.4)
project(harmonium_example LANGUAGES C CXX)

# With -DHARMONIUM_GIT=URL it builds Harmonium too. Otherwise it uses an installed one.
if(HARMONIUM_GIT)
  include(FetchContent)
  FetchContent_Declare(harmonium GIT_REPOSITORY ${HARMONIUM_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(harmonium)
else()
  find_package(harmonium REQUIRED)
endif()

add_executable(every_call every_call.cc)
target_link_libraries(every_call PRIVATE harmonium::client)

add_executable(without_a_server without_a_server.cc)
target_link_libraries(without_a_server PRIVATE harmonium::core)
