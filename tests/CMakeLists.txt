find_package(GTest REQUIRED)
find_program(HARMONIUM_PYTEST NAMES pytest-3 pytest REQUIRED)

# Tests only drive the libraries, and compile much faster unoptimised.
set(HARMONIUM_LIGHT -O0)
harmonium_headers(tests GTest::gmock absl::statusor Threads::Threads)

# harmonium_test(NAME FOLDER DEPENDENCY...) makes one program of all the tests under the folder.
function(harmonium_test name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cc)
  add_executable(${name}_test ${sources})
  harmonium_configure(${name}_test)
  target_link_libraries(${name}_test PRIVATE GTest::gmock GTest::gtest_main ${ARGN})
  harmonium_use_headers(${name}_test tests)
  harmonium_unite(${name}_test)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES LABELS ${name})
endfunction()

harmonium_test(core core harmonium_formats Threads::Threads)
harmonium_test(model model harmonium_constraint_model)
harmonium_test(jobs server/jobs harmonium_jobs)
harmonium_test(store server/store harmonium_store)
harmonium_test(service server/service harmonium_service)
harmonium_test(grpc server/grpc harmonium_grpc harmonium_client)

add_test(NAME e2e COMMAND ${HARMONIUM_PYTEST} ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
set_tests_properties(e2e PROPERTIES ENVIRONMENT
                     "HARMONIUM_BIN=${PROJECT_BINARY_DIR}/bin;PYTHONDONTWRITEBYTECODE=1")

# The examples are built here for the linters, and by the tests as a project of their own.
add_library(examples OBJECT EXCLUDE_FROM_ALL ../examples/cpp/every_call.cc
            ../examples/cpp/without_a_server.cc)
target_link_libraries(examples PRIVATE harmonium::client harmonium::core)

add_test(NAME shipping COMMAND ${PROJECT_SOURCE_DIR}/build/venv/bin/pytest
         ${CMAKE_CURRENT_SOURCE_DIR}/python ${CMAKE_CURRENT_SOURCE_DIR}/shipping)
set_tests_properties(shipping PROPERTIES LABELS shipping ENVIRONMENT
                     "HARMONIUM_BIN=${PROJECT_BINARY_DIR}/bin;PYTHONDONTWRITEBYTECODE=1")

add_library(fuzz_target OBJECT EXCLUDE_FROM_ALL fuzz/inputs.cc)
target_link_libraries(fuzz_target PUBLIC harmonium_service)
if(CMAKE_CXX_FLAGS MATCHES sanitize=address)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE fuzz_target -fsanitize=fuzzer)
  file(GLOB corpus CONFIGURE_DEPENDS fuzz/corpus/*)
  add_test(NAME fuzz COMMAND fuzz ${corpus})
endif()
