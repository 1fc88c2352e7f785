add_library(hone_database INTERFACE)
target_include_directories(hone_database INTERFACE ${PROJECT_SOURCE_DIR}/src)
