harmonium_library(client messages cpp/harmonium harmonium_stubs harmonium_health_stubs absl::statusor
                  LibArchive::LibArchive ZLIB::ZLIB)
target_include_directories(harmonium_client PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/cpp>)
add_library(harmonium::client ALIAS harmonium_client)

if(HARMONIUM_PROGRAMS)
  harmonium_library(cli messages cli harmonium_client harmonium_service harmonium_flags)
  add_executable(harmonium cli/main.cc)
  harmonium_configure(harmonium)
  harmonium_use_headers(harmonium messages)
  include(${PROJECT_SOURCE_DIR}/cmake/quick_start.cmake)
  harmonium_link_for_quick_start(harmonium harmonium_cli)
endif()
