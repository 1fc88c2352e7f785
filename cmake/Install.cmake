include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

function(hone_install_library)
  set(headers ${CMAKE_INSTALL_INCLUDEDIR}/hone)
  set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Hone)
  set_target_properties(hone_lookup PROPERTIES EXPORT_NAME lookup)
  set_target_properties(hone_database PROPERTIES EXPORT_NAME database)
  install(TARGETS hone_lookup hone_database EXPORT HoneTargets INCLUDES DESTINATION ${headers})
  install(EXPORT HoneTargets NAMESPACE Hone:: DESTINATION ${package})
  install(DIRECTORY src/database DESTINATION ${headers} FILES_MATCHING PATTERN *.hpp
          PATTERN kernels EXCLUDE)
  configure_package_config_file(cmake/HoneConfig.cmake.in staged/HoneConfig.cmake
                                INSTALL_DESTINATION ${package} PATH_VARS CMAKE_INSTALL_BINDIR)
  write_basic_package_version_file(staged/HoneConfigVersion.cmake COMPATIBILITY SameMinorVersion)
  install(FILES ${PROJECT_BINARY_DIR}/staged/HoneConfig.cmake
                ${PROJECT_BINARY_DIR}/staged/HoneConfigVersion.cmake
                cmake/HoneGenerateDatabase.cmake DESTINATION ${package})
endfunction()

# Exported apart from the lookup, since it needs other packages.
function(hone_install_runtime)
  set(headers ${CMAKE_INSTALL_INCLUDEDIR}/hone)
  set(layers hone_in_process hone_tuning hone_pool hone_measure hone_search hone_runtime
             hone_tables hone_results hone_space hone_family hone_base)
  set_target_properties(hone_runtime_api PROPERTIES EXPORT_NAME runtime)
  install(TARGETS hone_runtime_api ${layers} EXPORT HoneRuntimeTargets)
  install(EXPORT HoneRuntimeTargets NAMESPACE Hone:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Hone)
  install(FILES src/runtime/runtime.hpp DESTINATION ${headers}/runtime)
endfunction()

function(hone_install_documents)
  set(folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/hone)
  install(FILES LICENSE DESTINATION ${folder} RENAME copyright)
  install(FILES README.md CHANGELOG.md DESTINATION ${folder} OPTIONAL)
  install(DIRECTORY docs examples DESTINATION ${folder} USE_SOURCE_PERMISSIONS
          REGEX "/examples/[^/]+/(build|database|results|\\.gitignore)$" EXCLUDE)
endfunction()

# Installs as `file` what `program` prints when given the remaining arguments.
function(hone_install_output program file)
  set(made ${PROJECT_BINARY_DIR}/staged/${program})
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET file FILENAME name)
  file(MAKE_DIRECTORY ${made})
  add_custom_command(OUTPUT ${made}/${name} COMMAND ${program} ${ARGN} > ${made}/${name}
                     DEPENDS ${program} VERBATIM)
  target_sources(hone_manuals PRIVATE ${made}/${name})
  install(FILES ${made}/${name} DESTINATION ${folder})
endfunction()

function(hone_install_manuals)
  add_custom_target(hone_manuals ALL)
  set(data ${CMAKE_INSTALL_DATAROOTDIR})
  foreach(program hone hone-db)
    hone_install_output(${program} ${CMAKE_INSTALL_MANDIR}/man1/${program}.1 --print-manual)
    hone_install_output(${program} ${data}/bash-completion/completions/${program}
                        --print-completion bash)
    hone_install_output(${program} ${data}/zsh/vendor-completions/_${program}
                        --print-completion zsh)
    hone_install_output(${program} ${data}/fish/vendor_completions.d/${program}.fish
                        --print-completion fish)
  endforeach()
endfunction()

# They are left out unless asked for, since CLBlast's own packages install the same names.
function(hone_install_tuner_links)
  set(where DESTINATION ${CMAKE_INSTALL_BINDIR} COMPONENT clblast-tuners)
  if(NOT HONE_INSTALL_CLBLAST_TUNERS)
    list(APPEND where EXCLUDE_FROM_ALL)
  endif()
  file(GLOB descriptions kernels/*/family.json)
  foreach(description IN LISTS descriptions)
    file(READ ${description} text)
    string(JSON suffix ERROR_VARIABLE missing GET "${text}" clblast_tuner suffix)
    if(NOT missing)
      list(APPEND names clblast_tuner_${suffix})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES names)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/staged/links)
  foreach(name IN LISTS names)
    if(WIN32)
      # Making a link takes a privilege there.
      install(PROGRAMS $<TARGET_FILE:hone> RENAME ${name}.exe ${where})
    else()
      file(CREATE_LINK hone ${PROJECT_BINARY_DIR}/staged/links/${name} SYMBOLIC)
      install(FILES ${PROJECT_BINARY_DIR}/staged/links/${name} ${where})
    endif()
  endforeach()
endfunction()

hone_install_library()
if(TARGET hone_runtime)
  hone_install_runtime()
endif()
if(HONE_BUILD_PROGRAMS)
  install(TARGETS hone hone-db)
  if(LINUX)
    install(TARGETS hone-preload hone-record hone-serve DESTINATION ${CMAKE_INSTALL_LIBDIR}/hone)
  endif()
  hone_install_documents()
  hone_install_tuner_links()
  # The programs print their own manuals, so they must run on this machine.
  if(NOT CMAKE_CROSSCOMPILING AND NOT WIN32)
    hone_install_manuals()
  endif()
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Package.cmake)
  endif()
endif()
