# hone_generate_database(<name> NAMESPACE <namespace> RESULTS <file or folder>...
#                        [SPECS <family.json>...] [DATABASE <folder>] [OPTIONS <flag>...])
#
# Adds the library <name>, whose header <name>.hpp declares <namespace>::tables() and the lookup.
# With SPECS it also declares <namespace>::files(), their descriptions and sources for Hone::runtime.
# hone-db runs again whenever a result or a description is added, changed or removed.
#
# A DATABASE folder is updated in place, and keeps the rows that no result replaces. Without one,
# the tables are made afresh in the build folder.
function(hone_generate_database name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAMESPACE;DATABASE" "RESULTS;SPECS;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "hone_generate_database: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT arg_NAMESPACE OR NOT arg_RESULTS)
    message(FATAL_ERROR "hone_generate_database: NAMESPACE and RESULTS are required")
  endif()

  if(TARGET hone-db AND NOT CMAKE_CROSSCOMPILING)
    set(program hone-db)
  else()
    get_property(installed GLOBAL PROPERTY HONE_PROGRAM_FOLDER)
    find_program(HONE_DB_PROGRAM hone-db HINTS "${installed}")
    if(NOT HONE_DB_PROGRAM)
      message(FATAL_ERROR "hone_generate_database needs hone-db: install Hone, set "
                          "HONE_DB_PROGRAM, or fetch Hone with HONE_BUILD_PROGRAMS on")
    endif()
    set(program "${HONE_DB_PROGRAM}")
  endif()

  set(inputs "")
  set(arguments "")
  foreach(path IN LISTS arg_RESULTS)
    cmake_path(ABSOLUTE_PATH path)
    list(APPEND arguments "${path}")
    string(REGEX REPLACE "([][*?])" "[\\1]" pattern "${path}")
    if(EXISTS "${path}" AND NOT IS_DIRECTORY "${path}")
      list(APPEND inputs "${path}")
    else()
      file(GLOB_RECURSE files CONFIGURE_DEPENDS "${pattern}/*.[jJ][sS][oO][nN]")
      list(APPEND inputs ${files})
    endif()
  endforeach()
  set(specs "")
  foreach(path IN LISTS arg_SPECS)
    cmake_path(ABSOLUTE_PATH path)
    list(APPEND specs "${path}")
    list(APPEND arguments --spec "${path}")
    list(APPEND inputs "${path}")
  endforeach()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}_generated")
  if(arg_DATABASE)
    cmake_path(ABSOLUTE_PATH arg_DATABASE OUTPUT_VARIABLE database)
  else()
    set(database "${folder}/database")
  endif()
  # The list changes when a file is removed, which no time stamp would show.
  file(CONFIGURE OUTPUT "${folder}/inputs.txt" CONTENT "@inputs@" @ONLY)
  # The build tool cannot know which tables hone-db will write, so users include this header, which
  # is renewed whenever hone-db has run.
  set(includes "#include \"${database}/kernels/tables.hpp\"\n")
  if(specs)
    string(APPEND includes "#include \"${name}_files.hpp\"\n")
  endif()
  file(CONFIGURE OUTPUT "${folder}/header.in" CONTENT "@includes@" @ONLY)
  add_custom_command(
    OUTPUT "${folder}/${name}.hpp"
    COMMAND "${CMAKE_COMMAND}" -E rm -rf "${folder}/database"
    COMMAND "${program}" generate ${arguments} --out "${database}" --namespace ${arg_NAMESPACE}
            ${arg_OPTIONS}
    COMMAND "${CMAKE_COMMAND}" -E copy "${folder}/header.in" "${folder}/${name}.hpp"
    DEPENDS "${program}" ${inputs} "${folder}/inputs.txt" "${folder}/header.in"
    COMMENT "Folding tuning results into ${name}"
    VERBATIM)
  add_library(${name} INTERFACE "${folder}/${name}.hpp")
  target_include_directories(${name} INTERFACE "${folder}")
  target_compile_features(${name} INTERFACE cxx_std_17)

  if(specs)
    # On every build, since only hone-db knows what the sources include. It rewrites the header only
    # when that changes.
    add_custom_target(${name}_files
                      COMMAND "${program}" embed ${specs} --namespace ${arg_NAMESPACE}
                              --out "${folder}/${name}_files.hpp"
                      BYPRODUCTS "${folder}/${name}_files.hpp" COMMENT "Checking the kernels of ${name}"
                      VERBATIM)
    add_dependencies(${name} ${name}_files)
  endif()
endfunction()
