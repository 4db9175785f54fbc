find_package(Catch2 3 REQUIRED)

# One program, since each link optimises the whole product again.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${sources})
# Headers take most of each file's time, so all compile as one, and their private names must differ.
set_target_properties(unit_tests PROPERTIES
  UNITY_BUILD ${SHM_INJECTOR_UNITY} UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(unit_tests PRIVATE .)
target_compile_definitions(unit_tests PRIVATE PROJECT_ROOT="${PROJECT_SOURCE_DIR}")
# Unoptimised tests compile three times as fast, and the code under test is optimised anyway.
target_compile_options(unit_tests PRIVATE -O0)
target_link_libraries(unit_tests PRIVATE
  project_options shm::monitor shm::tools shm::webhook Catch2::Catch2WithMain)
add_test(NAME unit COMMAND unit_tests)
