project(in_cpp LANGUAGES CXX)

# sepset's target must raise this to C++17.
set(CMAKE_CXX_STANDARD 11)
add_executable(clinic ../../../examples-c/clinic.cpp)
target_link_libraries(clinic PRIVATE sepset::${KIND})
