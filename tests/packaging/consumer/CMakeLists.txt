# A separate project that takes Hone from find_package, or from FetchContent if HONE_URL is set.
cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)

if(HONE_URL)
  include(FetchContent)
  FetchContent_Declare(Hone GIT_REPOSITORY ${HONE_URL} GIT_TAG ${HONE_TAG})
  FetchContent_MakeAvailable(Hone)
else()
  find_package(Hone 0.1 REQUIRED)
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE Hone::database)

if(WITH_RUNTIME)
  add_executable(multiply multiply.cpp)
  target_compile_definitions(multiply PRIVATE CL_TARGET_OPENCL_VERSION=120)
  target_link_libraries(multiply PRIVATE Hone::runtime)
endif()

if(RESULTS)
  hone_generate_database(tuning NAMESPACE app RESULTS ${RESULTS})
endif()
