find_package(OpenCL REQUIRED)

hone_sources(sources . "^main.cpp$")
add_library(hone_tuner STATIC ${sources})
target_compile_definitions(hone_tuner PUBLIC CL_HPP_TARGET_OPENCL_VERSION=120
                           CL_HPP_MINIMUM_OPENCL_VERSION=110 CL_HPP_ENABLE_EXCEPTIONS
                           CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(hone_tuner PUBLIC hone_clblast Hone::database OpenCL::OpenCL)
hone_warnings(hone_tuner)

add_executable(hone main.cpp)
target_link_libraries(hone PRIVATE hone_tuner CLI11::CLI11)
hone_warnings(hone)
