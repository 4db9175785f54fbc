find_package(Catch2 3 REQUIRED)

# add_tests(NAME SOURCES file... USES library...)
function(add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(${name} ${arg_SOURCES})
  # Headers take most of each file's time, so all compile as one, and their private names must differ.
  set_target_properties(${name} PROPERTIES
    UNITY_BUILD ${SHM_INJECTOR_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(${name} PRIVATE .)
  target_compile_definitions(${name} PRIVATE PROJECT_ROOT="${PROJECT_SOURCE_DIR}")
  # Unoptimised tests compile three times as fast, and the code under test is optimised anyway.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE project_options ${arg_USES} Catch2::Catch2WithMain)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS unit/core/*.cpp)
file(GLOB_RECURSE other_sources CONFIGURE_DEPENDS unit/*.cpp)
list(REMOVE_ITEM other_sources ${core_sources})
add_tests(core_tests SOURCES ${core_sources} USES shm::formats)
add_tests(unit_tests SOURCES ${other_sources} USES shm::monitor shm::tools shm::webhook)
