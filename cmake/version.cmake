# The version is written only in the chart, which must be installable straight from a checkout.
set(chart "${CMAKE_CURRENT_SOURCE_DIR}/charts/shm-injector/Chart.yaml")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${chart}")
file(STRINGS "${chart}" chart_version REGEX "^version: ")
if(NOT chart_version MATCHES "^version: &version ([0-9]+\\.[0-9]+\\.[0-9]+)$")
  message(FATAL_ERROR "${chart} needs a line such as \"version: &version 1.2.3\"")
endif()
set(chart_version ${CMAKE_MATCH_1})
