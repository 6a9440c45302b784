foreach(package CLI11 OpenSSL PostgreSQL prometheus-cpp spdlog SQLite3)
  find_package(${package} REQUIRED)
endforeach()

harmonium_library(convert convert harmonium_formats harmonium_store_messages)
harmonium_library(jobs jobs harmonium_anneal Threads::Threads)
harmonium_library(store store harmonium_base PostgreSQL::PostgreSQL SQLite3::SQLite3)
harmonium_library(telemetry telemetry absl::statusor protobuf::libprotobuf prometheus-cpp::pull
                  spdlog::spdlog)
harmonium_library(durable durable harmonium_convert harmonium_jobs harmonium_store
                  harmonium_telemetry OpenSSL::Crypto)
harmonium_library(rpc rpc harmonium_durable harmonium_stubs harmonium_health_messages absl::time
                  gRPC::grpc++_reflection OpenSSL::SSL)

add_executable(harmoniumd main.cc)
harmonium_configure(harmoniumd)
target_link_libraries(harmoniumd PRIVATE harmonium_rpc CLI11::CLI11)
