hone_layer(hone_db_defaults defaults USES hone_tables)
hone_layer(hone_db_fold fold USES hone_db_defaults)
hone_layer(hone_db_clblast clblast COLD USES hone_db_fold hone_inputs)
hone_layer(hone_db_report report COLD USES hone_inputs)
hone_layer(hone_db_review review COLD USES hone_db_clblast)
hone_layer(hone_db_submit submit COLD USES hone_db_review)
hone_layer(hone_db_commands commands COLD USES hone_db_submit hone_db_report)

# hone-db carries src/database as text: the lookup, to copy it into trees, and the built-in tables.
file(GLOB_RECURSE database_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/database/*.hpp)
add_custom_command(
  OUTPUT embedded_database.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/src/database -DOUTPUT=embedded_database.cpp
          -DNAME=embedded_database -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS ${database_files} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  COMMENT "Embedding src/database/"
  VERBATIM)
set_source_files_properties(embedded_database.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_sources(hone_db_fold PRIVATE embedded_database.cpp)

add_library(hone_generator INTERFACE)
target_link_libraries(hone_generator INTERFACE hone_db_commands)

hone_program(hone-db hone_generator)
