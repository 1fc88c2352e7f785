# Each .cpp file is one benchmark program, built on request: cmake --build build -t bench_<name>
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(bench_${name} PRIVATE hone_clblast $<TARGET_NAME_IF_EXISTS:hone_tuner>
                                              $<TARGET_NAME_IF_EXISTS:hone_runtime_api>
                                              $<TARGET_NAME_IF_EXISTS:hone_generator>)
  hone_warnings(bench_${name})
endforeach()

hone_sources(sources versus)
add_executable(bench_versus EXCLUDE_FROM_ALL ${sources})
target_link_libraries(bench_versus PRIVATE hone_tuner CLI11::CLI11)
add_dependencies(bench_versus hone)
hone_warnings(bench_versus)

# It times the runtime's enqueues through --wrap, which Apple's and Microsoft's linkers lack.
if(NOT APPLE AND NOT MSVC)
  hone_sources(sources calls)
  add_executable(bench_calls EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(bench_calls PRIVATE hone_tuner hone_runtime CLI11::CLI11)
  target_link_options(bench_calls PRIVATE LINKER:--wrap=clEnqueueNDRangeKernel)
  hone_warnings(bench_calls)
endif()
