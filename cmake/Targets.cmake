# The warnings that every target of ours is compiled with.
function(hone_warnings target)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W4 /utf-8)
  else()
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # When optimising, g++ 12 sees overlapping copies in std::string's own code.
    target_compile_options(${target} PRIVATE -Wno-restrict -Wno-stringop-overflow)
  endif()
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR "${HONE_WERROR}")
endfunction()

# A layer needs only the headers of those beneath it, so all can be compiled at once.
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)

# Spares g++ a quarter of its time. Other compilers go without, and so notice a missing include.
# A target that uses it is optimised as the header was, whatever its own options say.
function(hone_precompile target)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR WIN32)
    return()
  endif()
  if(NOT TARGET hone_standard_headers)
    file(CONFIGURE OUTPUT empty.cpp CONTENT "")
    add_library(hone_standard_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
    set_target_properties(hone_standard_headers PROPERTIES POSITION_INDEPENDENT_CODE ON)
    set(headers algorithm chrono cmath complex filesystem functional map memory mutex optional
                random ranges set span string thread variant vector)
    list(TRANSFORM headers REPLACE ".+" "<\\0>")
    target_precompile_headers(hone_standard_headers PRIVATE ${headers})
  endif()
  target_precompile_headers(${target} REUSE_FROM hone_standard_headers)
endfunction()

# Makes the program `target` from main.cpp, which is compiled beside the libraries that it uses.
function(hone_program target library)
  add_library(${target}_main OBJECT main.cpp)
  target_link_libraries(${target}_main PUBLIC ${library} CLI11::CLI11)
  hone_warnings(${target}_main)
  if(NOT MSVC)
    # It only reads the command line, so its own speed does not matter.
    target_compile_options(${target}_main PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
  add_executable(${target})
  target_link_libraries(${target} PRIVATE ${target}_main)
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
  hone_precompile(${target})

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

# Gives `target` the function hone::`name`(), which returns the files below the project's `folder`.
function(hone_embed target folder name)
  set(script ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*)
  # The list changes when a file is removed, which no time stamp would show.
  file(CONFIGURE OUTPUT ${name}.txt CONTENT "${files}")
  add_custom_command(
    OUTPUT ${name}.cpp
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/${folder} -DOUTPUT=${name}.cpp
            -DNAME=${name} -P ${script}
    DEPENDS ${files} ${CMAKE_CURRENT_BINARY_DIR}/${name}.txt ${script}
    COMMENT "Embedding ${folder}/"
    VERBATIM)
  # A target with a generated source would have to wait for the layers beneath it.
  add_library(hone_${name} OBJECT ${name}.cpp)
  target_include_directories(hone_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  set_target_properties(hone_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:hone_${name}>)
endfunction()
