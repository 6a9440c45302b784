# Most of a short command's time would go on loading shared libraries: gRPC and Abseil are some fifty,
# and libarchive brings in ICU. So the command line has the parts of them that it uses built in.
# OpenSSL stays shared, and so does everything in the server, so that the system's updates reach them.
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HARMONIUM_GRPC REQUIRED QUIET grpc++ protobuf)

function(harmonium_link_for_quick_start program library)
  set(names ${HARMONIUM_GRPC_STATIC_LIBRARIES} cares re2 archive bz2 lzma csv)
  list(REMOVE_DUPLICATES names)
  list(FILTER names EXCLUDE REGEX "^(ssl|crypto|z|dl|m|rt|pthread|atomic|systemd)$")
  foreach(name IN LISTS names)
    find_library(HARMONIUM_${name}_ARCHIVE lib${name}.a)
    if(HARMONIUM_${name}_ARCHIVE)
      list(APPEND archives ${HARMONIUM_${name}_ARCHIVE})
    endif()
  endforeach()
  # gRPC's list leaves out parts of Abseil that Abseil itself needs.
  cmake_path(GET HARMONIUM_absl_base_ARCHIVE PARENT_PATH folder)
  file(GLOB abseil ${folder}/libabsl_*.a)
  list(APPEND archives ${abseil})
  list(REMOVE_DUPLICATES archives)
  # These come before the shared copies that our libraries name, which are then not needed.
  foreach(name cli client service flags durable convert jobs store telemetry formats completion
               constraints constraint_model tables tour geometry quadratic anneal base
               stubs health_stubs messages health_messages store_messages)
    list(APPEND ours $<TARGET_FILE:harmonium_${name}>)
  endforeach()
  target_link_options(${program} PRIVATE LINKER:--as-needed LINKER:--gc-sections)
  target_link_libraries(${program} PRIVATE -Wl,--start-group ${ours} ${archives} -Wl,--end-group
                        ${library} OpenSSL::SSL)
endfunction()
