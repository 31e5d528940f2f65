# Uses an installed sepset or, with -DSEPSET_SOURCE=FOLDER, builds it from its source.
cmake_minimum_required(VERSION 3.21)
project(clinic LANGUAGES C CXX)

if(SEPSET_SOURCE)
    add_subdirectory("${SEPSET_SOURCE}" sepset)
else()
    find_package(sepset 0.1 REQUIRED)
endif()

add_executable(clinic ../clinic.cpp)
target_link_libraries(clinic PRIVATE sepset::sepset)

add_executable(minimal ../minimal.c)
target_link_libraries(minimal PRIVATE sepset::static)
