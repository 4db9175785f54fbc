cmake_minimum_required(VERSION 3.25)
include(cmake/version.cmake)
project(shm-injector VERSION ${chart_version} LANGUAGES CXX)

option(SHM_INJECTOR_TESTS "Build the unit tests" ON)
option(SHM_INJECTOR_UNITY "Compile each folder of src, and all the unit tests, as one file" ON)
option(SHM_INJECTOR_FUZZ "Build the fuzz targets, which need Clang" OFF)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Position-independent code may not otherwise inline a function that other files can see.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

find_package(CLI11 2.4 REQUIRED)
# src/net/http relies on internals that any release may change, such as Server::process_request and
# the type of Headers, and cmake/precompiled_libraries.cmake on the header's layout and its macros.
find_package(httplib 0.43.2 EXACT REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(prometheus-cpp REQUIRED)
find_package(reproc++ REQUIRED)
find_package(simdjson 4.6 REQUIRED)
find_package(simdutf REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp 0.8 REQUIRED)

include(CheckPIESupported)
check_pie_supported()
include(cmake/module.cmake)
include(cmake/precompiled_libraries.cmake)

add_subdirectory(src)
if(SHM_INJECTOR_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SHM_INJECTOR_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
