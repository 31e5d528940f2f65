# The install rules. Every path in the package files is relative, so the prefix can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(runtime_destination "${CMAKE_INSTALL_LIBDIR}")
if(WIN32)
    set(runtime_destination "${CMAKE_INSTALL_BINDIR}")
    install(FILES "${built}/${import}" TYPE LIB)
endif()
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE-APACHE LICENSE-MIT DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/sepset")
install(FILES "${built}/${static}" TYPE LIB)
install(PROGRAMS "${built}/${shared}" DESTINATION "${runtime_destination}" RENAME ${soname})
if(NOT soname STREQUAL shared)
    file(CREATE_LINK ${soname} "${PROJECT_BINARY_DIR}/${shared}" SYMBOLIC)
    install(FILES "${PROJECT_BINARY_DIR}/${shared}" TYPE LIB)
endif()

set(package_destination "${CMAKE_INSTALL_LIBDIR}/cmake/sepset")
configure_package_config_file(packaging/sepset-config.cmake.in sepset-config.cmake
    INSTALL_DESTINATION "${package_destination}"
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR runtime_destination)
write_basic_package_version_file(sepset-config-version.cmake COMPATIBILITY SameMinorVersion)
foreach(part config config-version targets)
    install(FILES "${PROJECT_BINARY_DIR}/sepset-${part}.cmake" DESTINATION "${package_destination}")
endforeach()

file(RELATIVE_PATH include_from_lib "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM system_libraries PREPEND -l OUTPUT_VARIABLE system_flags)
list(JOIN system_flags " " system_flags)
configure_file(packaging/sepset.pc.in sepset.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/sepset.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
