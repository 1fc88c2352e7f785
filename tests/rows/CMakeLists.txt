# Which row runs: from results through generate, the lookup, Hone::runtime and hone run.
hone_test_suite(hone_generator hone_preload ONE_PROCESS)
add_dependencies(rows_tests hone hone-db)
