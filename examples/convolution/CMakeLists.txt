# A project of its own, which uses an installed Hone. See docs/own-kernels.md.
cmake_minimum_required(VERSION 3.25)
project(Blur LANGUAGES CXX)

find_package(Hone REQUIRED)
find_package(OpenCL REQUIRED)

hone_generate_database(blur_tuning NAMESPACE blur::tuning RESULTS results SPECS family.json
                       DATABASE database)

# The program carries the kernel's source.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS convolution.cl)
file(READ convolution.cl source)
file(CONFIGURE OUTPUT convolution.inc CONTENT "R\"cl(@source@)cl\"" @ONLY)

add_executable(blur blur.cpp)
target_include_directories(blur PRIVATE ${PROJECT_BINARY_DIR})
target_compile_definitions(blur PRIVATE CL_HPP_TARGET_OPENCL_VERSION=120
                           CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_HPP_ENABLE_EXCEPTIONS)
target_link_libraries(blur PRIVATE blur_tuning OpenCL::OpenCL)
