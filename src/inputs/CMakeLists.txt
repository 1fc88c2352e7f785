hone_layer(hone_inputs ${CMAKE_CURRENT_SOURCE_DIR} USES hone_clblast)

find_package(LibArchive)
if(LibArchive_FOUND)
  target_link_libraries(hone_inputs PRIVATE LibArchive::LibArchive)
  target_compile_definitions(hone_inputs PUBLIC HONE_HAS_LIBARCHIVE)
endif()
