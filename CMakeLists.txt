# Builds the libraries with cargo, and gives the targets sepset::sepset and sepset::static. See docs/cpp.md.
cmake_minimum_required(VERSION 3.21)

file(STRINGS Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
file(STRINGS include/sepset.h abi REGEX "^#define SEPSET_ABI_VERSION ")
string(REGEX MATCH "[0-9]+" abi "${abi}")
project(sepset VERSION ${version} LANGUAGES C)

set(SEPSET_FEATURES "analysis,draw,encodings,formats,learn,random,threads" CACHE STRING "The cargo features to build with")
set(SEPSET_PROFILE release CACHE STRING "The cargo profile, whatever the build type of the project")
set(SEPSET_RUST_TARGET "" CACHE STRING "The Rust target to build for, if it is not the host")
set(SEPSET_LIBRARY_DIR "" CACHE PATH "A folder of libraries that cargo has built already")
option(SEPSET_INSTALL "Install the headers, the libraries and the package files" ${PROJECT_IS_TOP_LEVEL})

if(WIN32)
    set(shared sepset.dll)
    set(soname ${shared})
    set(system_libraries ws2_32 userenv ntdll bcrypt)
    if(MSVC)
        set(static sepset.lib)
        set(import sepset.dll.lib)
    else()
        set(static libsepset.a)
        set(import libsepset.dll.a)
    endif()
elseif(APPLE)
    set(shared libsepset.dylib)
    set(soname ${shared})
    set(static libsepset.a)
    set(system_libraries m)
    set(rpath_soname @rpath/${soname})
    set(rustc_flags -Clink-arg=-Wl,-install_name,${rpath_soname})
else()
    set(shared libsepset.so)
    set(soname ${shared}.${abi})
    set(static libsepset.a)
    set(system_libraries m dl pthread)
endif()

set(built "${SEPSET_LIBRARY_DIR}")
if(NOT built)
    find_program(SEPSET_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" REQUIRED
        NO_CMAKE_FIND_ROOT_PATH)
    set(cargo_dir "${PROJECT_BINARY_DIR}/cargo")
    string(REGEX REPLACE "^dev$" debug profile_folder "${SEPSET_PROFILE}")
    cmake_path(APPEND built "${cargo_dir}" ${SEPSET_RUST_TARGET} ${profile_folder})
    if(SEPSET_RUST_TARGET)
        set(target_flag "--target=${SEPSET_RUST_TARGET}")
    endif()
    set(products ${shared} ${soname} ${static} ${import})
    list(REMOVE_DUPLICATES products)
    list(TRANSFORM products PREPEND "${built}/")
    # With an rlib among the crate types, cargo would skip link-time optimisation.
    add_custom_target(sepset_cargo ALL
        COMMAND "${SEPSET_CARGO}" rustc --locked --lib --crate-type cdylib,staticlib --profile ${SEPSET_PROFILE}
            --no-default-features "--features=${SEPSET_FEATURES}" --target-dir "${cargo_dir}" ${target_flag}
            -- ${rustc_flags}
        WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
        BYPRODUCTS ${products}
        USES_TERMINAL VERBATIM)
endif()

set(sepset_include_dir "${PROJECT_SOURCE_DIR}/include")
set(sepset_library_dir "${built}")
set(sepset_runtime_dir "${built}")
configure_file(packaging/sepset-targets.cmake.in sepset-targets.cmake @ONLY)
include("${PROJECT_BINARY_DIR}/sepset-targets.cmake")
if(TARGET sepset_cargo)
    add_dependencies(sepset::sepset sepset_cargo)
    add_dependencies(sepset::static sepset_cargo)
endif()

if(SEPSET_INSTALL)
    include(packaging/install.cmake)
endif()
