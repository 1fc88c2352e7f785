# Each .cpp file is one benchmark program, built on request: cmake --build build -t bench_<name>
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(bench_${name} PRIVATE hone_core $<TARGET_NAME_IF_EXISTS:hone_tuner>
                                              $<TARGET_NAME_IF_EXISTS:hone_generator>)
  hone_warnings(bench_${name})
endforeach()
