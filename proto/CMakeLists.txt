file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} harmonium/v1/*.proto)
harmonium_protos(messages ${CMAKE_CURRENT_SOURCE_DIR} ${protos})
harmonium_protos(store_messages ${CMAKE_CURRENT_SOURCE_DIR} harmonium/store/v1/model.proto)
target_link_libraries(harmonium_store_messages PUBLIC harmonium_messages)
harmonium_protos(health_messages ${CMAKE_CURRENT_SOURCE_DIR} grpc/health/v1/health.proto)

harmonium_stubs(stubs ${CMAKE_CURRENT_SOURCE_DIR} harmonium/v1/service harmonium_messages)
harmonium_stubs(health_stubs ${CMAKE_CURRENT_SOURCE_DIR} grpc/health/v1/health
                harmonium_health_messages)

harmonium_headers(messages harmonium_messages absl::statusor Threads::Threads)
