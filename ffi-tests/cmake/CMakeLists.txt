# A C project in which only a subdirectory enables C++. KIND is `sepset` or `static`.
cmake_minimum_required(VERSION 3.21)
project(in_c LANGUAGES C)

if(SEPSET_SOURCE)
    add_subdirectory("${SEPSET_SOURCE}" sepset)
else()
    find_package(sepset REQUIRED)
endif()

add_executable(minimal ../../examples-c/minimal.c)
target_link_libraries(minimal PRIVATE sepset::${KIND})
add_subdirectory(cpp)
