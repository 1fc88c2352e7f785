# hone-db carries the lookup's sources, to copy them into trees outside this project.
file(GLOB lookup_files ${PROJECT_SOURCE_DIR}/src/database/lookup*.hpp
     ${PROJECT_SOURCE_DIR}/src/database/precision.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${lookup_files})
foreach(file IN LISTS lookup_files)
  cmake_path(GET file FILENAME name)
  file(READ ${file} text)
  string(APPEND lookup_entries "{\"${name}\", R\"hone(${text})hone\"},\n")
endforeach()
file(CONFIGURE OUTPUT lookup_sources.inc @ONLY CONTENT "@lookup_entries@")

hone_layer(hone_db_defaults defaults USES hone_tables)
hone_layer(hone_db_fold fold USES hone_db_defaults)
hone_layer(hone_db_clblast clblast USES hone_db_fold hone_inputs)
hone_layer(hone_db_report report USES hone_inputs)
hone_layer(hone_db_review review USES hone_db_clblast)
hone_layer(hone_db_submit submit USES hone_db_review)
hone_layer(hone_db_commands commands USES hone_db_submit hone_db_report)
target_include_directories(hone_db_fold PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_library(hone_generator INTERFACE)
target_link_libraries(hone_generator INTERFACE hone_db_commands)

add_executable(hone-db main.cpp)
target_link_libraries(hone-db PRIVATE hone_generator CLI11::CLI11)
hone_warnings(hone-db)
