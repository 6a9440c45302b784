foreach(package OpenSSL PostgreSQL prometheus-cpp spdlog SQLite3)
  find_package(${package} REQUIRED)
endforeach()

harmonium_library(convert messages convert harmonium_formats harmonium_store_messages)
# These two look at every byte of a large request.
set_source_files_properties(convert/json_scan.cc convert/message_weight.cc PROPERTIES SKIP_PRECOMPILE_HEADERS ON
                            COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
harmonium_library(jobs core jobs harmonium_anneal Threads::Threads)
harmonium_library(store core store harmonium_base PostgreSQL::PostgreSQL SQLite3::SQLite3)
harmonium_library(telemetry messages telemetry absl::statusor harmonium_messages prometheus-cpp::pull
                  spdlog::spdlog)
harmonium_library(durable messages durable harmonium_convert harmonium_jobs harmonium_store
                  harmonium_telemetry OpenSSL::Crypto)
harmonium_library(service messages service harmonium_durable absl::str_format)
harmonium_library(grpc messages grpc harmonium_service harmonium_stubs harmonium_health_messages absl::time
                  gRPC::grpc++_reflection OpenSSL::SSL)

# These lead to the databases, Prometheus and the log. Compiled apart, they stay out of the command
# line, which starts twice as fast without those libraries.
set_source_files_properties(
  durable/attempt.cc durable/dispatcher.cc durable/job_store.cc durable/watch_hub.cc
  service/create_job_call.cc service/create_model_call.cc service/store_calls.cc
  service/telemetry_monitor.cc service/watch_calls.cc
  store/disk_room.cc store/open.cc store/postgres.cc store/sqlite.cc
  PROPERTIES UNITY_GROUP server_only)

add_executable(harmoniumd main.cc)
harmonium_configure(harmoniumd)
target_link_libraries(harmoniumd PRIVATE harmonium_grpc harmonium_flags)
harmonium_use_headers(harmoniumd messages)
