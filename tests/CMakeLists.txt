find_package(Catch2 3 REQUIRED)

# One test program for each folder of unit/, which mirrors src/.
file(GLOB modules RELATIVE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/src/*")
foreach(module IN LISTS modules)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "unit/${module}/*.cpp")
  if(NOT sources)
    continue()
  endif()
  add_executable(${module}_test ${sources})
  target_include_directories(${module}_test PRIVATE .)
  target_compile_definitions(${module}_test PRIVATE PROJECT_ROOT="${PROJECT_SOURCE_DIR}")
  # Unoptimised tests compile three times as fast, and the code under test is optimised anyway.
  target_compile_options(${module}_test PRIVATE -O0)
  target_link_libraries(${module}_test PRIVATE
    project_options shm::${module} shm::formats Catch2::Catch2WithMain)
  add_test(NAME ${module} COMMAND ${module}_test)
endforeach()
