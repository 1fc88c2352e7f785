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

# Makes the library `target` from `folder`. Its files may include their own folder, the layers that
# it USES, and whatever those may include. Any other project header fails the build.
function(hone_layer target folder)
  cmake_parse_arguments(layer "" EXCLUDE USES ${ARGN})
  hone_sources(sources ${folder} ${layer_EXCLUDE})
  add_library(${target} STATIC ${sources})
  target_link_libraries(${target} PUBLIC ${layer_USES})
  # The run-time library and its layers may end up in a shared library.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  hone_warnings(${target})

  cmake_path(ABSOLUTE_PATH folder)
  cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE allowed)
  string(REGEX REPLACE "^src/" "" allowed ${allowed})
  foreach(used IN LISTS layer_USES)
    get_target_property(folders ${used} HONE_FOLDERS)
    list(APPEND allowed ${folders})
  endforeach()
  list(REMOVE_DUPLICATES allowed)
  set_target_properties(${target} PROPERTIES HONE_FOLDERS "${allowed}")

  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.hpp)
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${target}.checked)
  add_custom_command(
    OUTPUT ${stamp}
    COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" "-DFOLDERS=${allowed}" -DSTAMP=${stamp}
            -P ${PROJECT_SOURCE_DIR}/cmake/CheckLayer.cmake
    DEPENDS ${files}
    COMMENT "Checking the includes of ${target}"
    VERBATIM)
  add_custom_target(${target}_includes DEPENDS ${stamp})
  add_dependencies(${target} ${target}_includes)
endfunction()
