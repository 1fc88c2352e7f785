# The warnings that every target of ours is compiled with.
function(hone_warnings target)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W4 /utf-8)
  else()
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # When optimising, g++ 12 sees overlapping copies in std::string's own code.
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR "${HONE_WERROR}")
endfunction()

# Sets `variable` to the .cpp files below `folder`, less those matching the optional pattern.
function(hone_sources variable folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp)
  if(ARGN)
    list(FILTER sources EXCLUDE REGEX ${ARGN})
  endif()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()
