include(CMakePackageConfigHelpers)

install(TARGETS harmonium harmoniumd)
foreach(name client core anneal base completion constraint_model constraints formats geometry
             quadratic tables tour
             messages stubs health_messages health_stubs)
  set_target_properties(harmonium_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS harmonium_${name} EXPORT harmonium-targets
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} ${CMAKE_INSTALL_INCLUDEDIR}/harmonium)
endforeach()
install(DIRECTORY core client/cpp/harmonium/ ${PROJECT_BINARY_DIR}/generated/harmonium/v1 proto/harmonium/v1
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/harmonium FILES_MATCHING PATTERN *.h PATTERN *.proto)
install(FILES LICENSE README.md TYPE DOC)

set(folder ${CMAKE_INSTALL_LIBDIR}/cmake/harmonium)
set(version ${PROJECT_BINARY_DIR}/harmonium-config-version.cmake)
write_basic_package_version_file(${version} COMPATIBILITY SameMinorVersion)
install(EXPORT harmonium-targets NAMESPACE harmonium:: DESTINATION ${folder})
install(FILES cmake/harmonium-config.cmake cmake/dependencies.cmake ${version} DESTINATION ${folder})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Harmonium project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "gRPC service for optimisation and completion problems")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The server, the command line, the protos, and C++ libraries.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
string(JOIN ", " CPACK_DEBIAN_PACKAGE_SUGGESTS libabsl-dev libarchive-dev libcadical-dev libcsv-dev
       libgrpc++-dev libhwy-dev libprotobuf-dev protobuf-compiler-grpc)
include(CPack)
