# cpp-httplib and CLI11 are header-only, and each takes most of a minute to compile in every file
# that includes it. Both support being compiled once instead.

set(generated "${PROJECT_BINARY_DIR}/generated")

get_target_property(httplib_folders httplib::httplib INTERFACE_INCLUDE_DIRECTORIES)
find_file(HTTPLIB_HEADER httplib.h HINTS ${httplib_folders} REQUIRED)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${HTTPLIB_HEADER}")
file(READ "${HTTPLIB_HEADER}" header)
# Two border lines enclose the implementation.
string(REPEAT "-" 76 border)
string(FIND "${header}" "// ${border}" first)
string(FIND "${header}" "// ${border}" last REVERSE)
if(first EQUAL last)
  message(FATAL_ERROR "${HTTPLIB_HEADER} is not the header-only form of cpp-httplib.")
endif()
math(EXPR length "${last} - ${first}")
string(SUBSTRING "${header}" 0 ${first} before)
string(SUBSTRING "${header}" ${first} ${length} implementation)
string(SUBSTRING "${header}" ${last} -1 after)
string(REPLACE "inline " "" implementation "${implementation}")
file(CONFIGURE OUTPUT "${generated}/httplib/httplib.h" CONTENT "@before@@after@" @ONLY)
file(CONFIGURE OUTPUT "${generated}/httplib/httplib.cpp"
  CONTENT "#include \"httplib.h\"\nnamespace httplib {\n@implementation@\n}\n" @ONLY)

# The imported target is not used, since it turns on whatever compression its packager had.
add_library(httplib_compiled STATIC "${generated}/httplib/httplib.cpp")
target_include_directories(httplib_compiled SYSTEM PUBLIC "${generated}/httplib")
# Lines are capped: the client's std::regex takes stack for each character of a reply's first line.
target_compile_definitions(httplib_compiled PUBLIC
  CPPHTTPLIB_OPENSSL_SUPPORT CPPHTTPLIB_LISTEN_BACKLOG=1024 CPPHTTPLIB_MAX_LINE_LENGTH=8448)
target_link_libraries(httplib_compiled PUBLIC OpenSSL::SSL OpenSSL::Crypto Threads::Threads)

set(cli11_source "")
foreach(part App Argv Config Encoding ExtraValidators Formatter Option Split StringTools Validators)
  string(APPEND cli11_source
    "#if __has_include(<CLI/impl/${part}_inl.hpp>)\n#include <CLI/impl/${part}_inl.hpp>\n#endif\n")
endforeach()
file(CONFIGURE OUTPUT "${generated}/cli11.cpp" CONTENT "${cli11_source}")
add_library(cli11_compiled STATIC "${generated}/cli11.cpp")
target_compile_definitions(cli11_compiled PUBLIC CLI11_COMPILE)
target_compile_options(cli11_compiled PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(cli11_compiled PUBLIC CLI11::CLI11)
