# Warnings and hardening for the code of this project. Designated initializers rely on default
# member values, so a field left out is not a mistake.
add_library(project_options INTERFACE)
target_compile_options(project_options INTERFACE
  -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wno-missing-field-initializers
  -fstack-protector-strong)
target_compile_definitions(project_options INTERFACE _GLIBCXX_ASSERTIONS)
target_link_options(project_options INTERFACE "$<$<PLATFORM_ID:Linux>:LINKER:-z,relro,-z,now>")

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
endfunction()
