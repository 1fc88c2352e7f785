# One libFuzzer program for each .cpp file. scripts/fuzz.sh builds and runs them.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE hone_tuner hone_generator)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  hone_warnings(fuzz_${name})
endforeach()
