# Debian's Abseil includes <ciso646>, which answers with a #warning even in a system header.
set(HARMONIUM_QUIET_ABSEIL -Wno-cpp)

# Gives a target of ours its include path and warnings.
function(harmonium_configure target)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_options(${target} PUBLIC ${HARMONIUM_QUIET_ABSEIL})
  target_compile_features(${target} PUBLIC cxx_std_23)
  target_compile_definitions(${target} PRIVATE HARMONIUM_VERSION="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                         $<$<BOOL:${HARMONIUM_WERROR}>:-Werror>)
endfunction()

# Outside the core little time is spent, and light optimisation compiles far sooner.
set(HARMONIUM_LIGHT $<$<CONFIG:Release>:-O1>)

# harmonium_headers(GROUP DEPENDENCY...) precompiles cmake/precompiled/GROUP.h, since most sources
# take less time to compile than the headers that they include.
function(harmonium_headers group)
  set(target harmonium_${group}_headers)
  file(CONFIGURE OUTPUT ${target}.cc CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${target}.cc)
  harmonium_configure(${target})
  target_link_libraries(${target} PRIVATE ${ARGN})
  target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled/${group}.h)
  if(NOT group STREQUAL core)
    target_compile_options(${target} PRIVATE ${HARMONIUM_LIGHT} -pthread)
  endif()
endfunction()

# Compiles a target with a group's headers. Their flags must agree, and some libraries add -pthread.
function(harmonium_use_headers target group)
  target_precompile_headers(${target} REUSE_FROM harmonium_${group}_headers)
  if(NOT group STREQUAL core)
    target_compile_options(${target} PRIVATE ${HARMONIUM_LIGHT} -pthread)
  endif()
endfunction()

# Compiles a target's sources as one. Even with precompiled headers, each source would instantiate the
# same templates again, which is most of its time. So file-local names must differ within a library,
# but for the Tuning that each algorithm has, which is renamed here.
function(harmonium_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${HARMONIUM_UNITY} UNITY_BUILD_MODE GROUP
                        UNITY_BUILD_UNIQUE_ID HARMONIUM_SOURCE)
  set_property(TARGET ${target} PROPERTY UNITY_BUILD_CODE_BEFORE_INCLUDE
               "#include \"cmake/precompiled/own_tuning.h\"")
  # GCC takes each included source for a header, and would warn of its file-local types.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  # A Highway kernel includes itself, once for each instruction set.
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources EXCLUDE REGEX "/kernels\\.cc$")
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP all)
endfunction()

# harmonium_library(NAME GROUP FOLDERS DEPENDENCY...) builds harmonium_NAME from the sources under a
# list of folders, with a group's headers.
function(harmonium_library name group folders)
  list(TRANSFORM folders APPEND /*.cc)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folders})
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(harmonium_${name} STATIC ${sources})
  harmonium_configure(harmonium_${name})
  harmonium_use_headers(harmonium_${name} ${group})
  harmonium_unite(harmonium_${name})
  target_link_libraries(harmonium_${name} PUBLIC ${ARGN})
endfunction()

# harmonium_protos(NAME ROOT PROTO...) builds the messages of protos that lie under ROOT.
function(harmonium_protos name root)
  set(out ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${out})
  list(TRANSFORM ARGN PREPEND ${root}/ OUTPUT_VARIABLE protos)
  list(TRANSFORM ARGN REPLACE "(.*)\\.proto" "${out}/\\1.pb.cc" OUTPUT_VARIABLE sources)
  list(TRANSFORM ARGN REPLACE "(.*)\\.proto" "${out}/\\1.pb.h" OUTPUT_VARIABLE headers)
  add_custom_command(OUTPUT ${sources} ${headers} DEPENDS ${protos}
                     COMMAND protobuf::protoc -I${root} --cpp_out=${out} ${protos})
  add_library(harmonium_${name} STATIC ${sources})
  target_include_directories(harmonium_${name} SYSTEM PUBLIC $<BUILD_INTERFACE:${out}>)
  target_link_libraries(harmonium_${name} PUBLIC protobuf::libprotobuf)
  target_compile_options(harmonium_${name} PRIVATE $<$<CONFIG:Release>:-O2>)
  set_target_properties(
    harmonium_${name} PROPERTIES UNITY_BUILD ${HARMONIUM_UNITY} UNITY_BUILD_BATCH_SIZE 0
    UNITY_BUILD_UNIQUE_ID HARMONIUM_SOURCE
    UNITY_BUILD_CODE_BEFORE_INCLUDE "#include \"${PROJECT_SOURCE_DIR}/cmake/precompiled/own_tables.h\"")
endfunction()

# harmonium_stubs(NAME ROOT STEM MESSAGES) builds the gRPC code of ROOT/STEM.proto.
function(harmonium_stubs name root stem messages)
  set(out ${PROJECT_BINARY_DIR}/generated)
  add_custom_command(
    OUTPUT ${out}/${stem}.grpc.pb.cc ${out}/${stem}.grpc.pb.h
    DEPENDS ${root}/${stem}.proto
    COMMAND protobuf::protoc -I${root} --grpc_out=${out}
            --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> ${root}/${stem}.proto)
  add_library(harmonium_${name} STATIC ${out}/${stem}.grpc.pb.cc)
  target_link_libraries(harmonium_${name} PUBLIC ${messages} gRPC::grpc++)
  target_compile_options(harmonium_${name} PUBLIC ${HARMONIUM_QUIET_ABSEIL} PRIVATE ${HARMONIUM_LIGHT})
endfunction()
