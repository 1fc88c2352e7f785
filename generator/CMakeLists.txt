# hone-db carries the lookup's sources, to copy them into trees outside this project.
set(lookup_folder ${PROJECT_SOURCE_DIR}/src/database)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${lookup_folder}/lookup.hpp
                                                               ${lookup_folder}/precision.hpp)
file(READ ${lookup_folder}/lookup.hpp lookup_text)
file(READ ${lookup_folder}/precision.hpp precision_text)
file(CONFIGURE OUTPUT lookup_sources.hpp @ONLY CONTENT [[
#pragma once
namespace hone {
inline constexpr const char* kLookupSource = R"hone(@lookup_text@)hone";
inline constexpr const char* kPrecisionSource = R"hone(@precision_text@)hone";
}
]])

hone_sources(sources . "^main.cpp$")
add_library(hone_generator STATIC ${sources})
target_include_directories(hone_generator PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(hone_generator PUBLIC hone_clblast)
hone_warnings(hone_generator)

add_executable(hone-db main.cpp)
target_link_libraries(hone-db PRIVATE hone_generator CLI11::CLI11)
hone_warnings(hone-db)
