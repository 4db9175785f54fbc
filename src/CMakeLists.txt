set(platforms "${PROJECT_SOURCE_DIR}/charts/shm-injector/platforms.json")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${platforms}")
file(READ "${platforms}" platforms_json)
file(CONFIGURE OUTPUT generated/platforms_json.h @ONLY CONTENT
  "#pragma once\ninline constexpr char kPlatformsJson[] = R\"json(@platforms_json@)json\";\n")

add_module(core USES nlohmann_json::nlohmann_json)
target_include_directories(shm_core SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
add_module(support USES shm::core nlohmann_json::nlohmann_json reproc++ spdlog::spdlog)
add_module(formats USES shm::support simdjson::simdjson simdutf::simdutf yaml-cpp::yaml-cpp)
add_module(net USES shm::support httplib_compiled)
add_module(cluster USES shm::formats shm::net)
add_module(webhook USES shm::cluster prometheus-cpp::core)
add_module(advice USES shm::cluster)
add_module(monitor USES shm::advice)
add_module(tools USES shm::advice)

# Every review runs through these. By default GCC stops inlining long before it reaches them all.
foreach(library IN ITEMS shm_core shm_support shm_formats shm_net shm_webhook httplib_compiled)
  target_compile_options(${library} PRIVATE
    "$<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-O3;-fno-plt;--param=inline-unit-growth=200>")
  target_compile_options(${library} PRIVATE ${SHM_INJECTOR_PROFILE_FLAGS})
  target_link_options(${library} INTERFACE ${SHM_INJECTOR_PROFILE_FLAGS})
endforeach()

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(shm-injector ${cli_sources})
compile_by_folder(shm-injector)
target_compile_definitions(shm-injector PRIVATE SHM_INJECTOR_VERSION="${PROJECT_VERSION}")
target_link_libraries(shm-injector PRIVATE project_options cli11_compiled
  shm::monitor shm::tools shm::webhook)
set_target_properties(shm-injector PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
install(TARGETS shm-injector)
