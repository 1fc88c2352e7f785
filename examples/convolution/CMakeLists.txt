# A project of its own, which uses an installed Hone. See docs/guides/own-kernel.md.
cmake_minimum_required(VERSION 3.25)
project(Blur LANGUAGES CXX)

find_package(Hone REQUIRED COMPONENTS runtime)

hone_generate_database(blur_tuning NAMESPACE blur::tuning RESULTS results SPECS family.json
                       DATABASE database)

add_executable(blur blur.cpp)
target_compile_definitions(blur PRIVATE CL_HPP_TARGET_OPENCL_VERSION=120
                           CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_HPP_ENABLE_EXCEPTIONS)
target_link_libraries(blur PRIVATE blur_tuning Hone::runtime)
