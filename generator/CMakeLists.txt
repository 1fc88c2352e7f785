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

hone_layer(hone_db_defaults defaults USES hone_tables)
hone_layer(hone_db_fold fold USES hone_db_defaults)
hone_layer(hone_db_inputs inputs USES hone_clblast)
hone_layer(hone_db_clblast clblast USES hone_db_fold hone_db_inputs)
hone_layer(hone_db_report report USES hone_db_inputs)
hone_layer(hone_db_submit submit USES hone_db_clblast)
hone_layer(hone_db_commands commands USES hone_db_submit hone_db_report)
target_include_directories(hone_db_fold PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_library(hone_generator INTERFACE)
target_link_libraries(hone_generator INTERFACE hone_db_commands)

add_executable(hone-db main.cpp)
target_link_libraries(hone-db PRIVATE hone_generator CLI11::CLI11)
hone_warnings(hone-db)
