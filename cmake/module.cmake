# Warnings and hardening for the code of this project. Designated initializers rely on default
# member values, so a field left out is not a mistake.
add_library(project_options INTERFACE)
target_compile_options(project_options INTERFACE
  -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wno-missing-field-initializers
  -fstack-protector-strong)
target_compile_definitions(project_options INTERFACE _GLIBCXX_ASSERTIONS)
target_link_options(project_options INTERFACE "$<$<PLATFORM_ID:Linux>:LINKER:-z,relro,-z,now>")

# Each file spends seconds instantiating the same templates of <format> and the JSON libraries, so
# the files of one folder are compiled as one. Their private names must therefore differ.
function(compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ${SHM_INJECTOR_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

# Makes everything under src/NAME the library shm::NAME. USES is what it links. What it may include
# is in docs/architecture.md, which scripts/check_includes.py enforces.
function(add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${name}/*.cpp")
  add_library(shm_${name} STATIC ${sources})
  add_library(shm::${name} ALIAS shm_${name})
  target_include_directories(shm_${name} PUBLIC
    "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/include")
  target_link_libraries(shm_${name} PUBLIC ${arg_USES} PRIVATE project_options)
  compile_by_folder(shm_${name})
endfunction()
