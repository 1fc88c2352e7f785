# The search alone, so that hone-db can be built while a generated table is broken.
add_library(hone_lookup INTERFACE)
add_library(Hone::lookup ALIAS hone_lookup)
target_include_directories(hone_lookup INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
target_compile_features(hone_lookup INTERFACE cxx_std_17)
set_target_properties(hone_lookup PROPERTIES HONE_FOLDERS database)

add_library(hone_database STATIC database.cpp)
add_library(Hone::database ALIAS hone_database)
target_link_libraries(hone_database PUBLIC hone_lookup)
# So that it can be linked into a shared library.
set_target_properties(hone_database PROPERTIES POSITION_INDEPENDENT_CODE ON)
hone_warnings(hone_database)

file(GLOB index CONFIGURE_DEPENDS kernels/tables.hpp)
if(index)
  target_compile_definitions(hone_database PRIVATE HONE_HAS_TABLES)
endif()
