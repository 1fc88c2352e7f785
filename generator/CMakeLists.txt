hone_layer(hone_db_defaults defaults USES hone_tables)
hone_layer(hone_db_fold fold USES hone_db_defaults)
hone_layer(hone_db_clblast clblast USES hone_db_fold hone_inputs)
hone_layer(hone_db_report report USES hone_inputs)
hone_layer(hone_db_review review USES hone_db_clblast)
hone_layer(hone_db_submit submit USES hone_db_review)
hone_layer(hone_db_commands commands USES hone_db_submit hone_db_report)

# hone-db carries src/database as text: the lookup, to copy it into trees, and the built-in tables.
hone_embed(hone_db_fold src/database embedded_database)

add_library(hone_generator INTERFACE)
target_link_libraries(hone_generator INTERFACE hone_db_commands)

hone_program(hone-db hone_generator)
