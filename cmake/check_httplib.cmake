# src/net/http relies on parts of cpp-httplib that any release may change. This says which part
# changed, where the compiler would print pages of errors or, for a macro, nothing at all.

file(READ "${HTTPLIB_HEADER}" header)
string(REGEX MATCH "#define CPPHTTPLIB_VERSION \"([0-9.]+)\"" found "${header}")
set(header_version "${CMAKE_MATCH_1}")
if(NOT found OR header_version VERSION_LESS 0.43.2)
  message(FATAL_ERROR "${HTTPLIB_HEADER} is cpp-httplib \"${header_version}\", and versions before "
                      "0.43.2 have known flaws. Use a version that environment.yml allows.")
endif()

function(expect what pattern)
  string(REPLACE " " "[ \n]+" pattern "${pattern}")
  if(NOT header MATCHES "${pattern}")
    message(FATAL_ERROR "cpp-httplib ${header_version} in ${HTTPLIB_HEADER} does not have ${what}. "
                        "Use a version that environment.yml allows, or adapt src/net/http.")
  endif()
endfunction()

expect("its implementation in the header, as the header-only form does"
  "inline bool Server::process_request")
expect("a virtual process_and_close_socket"
  "virtual bool process_and_close_socket\\(socket_t [a-z]+\\)")
string(JOIN " " process_request
  "bool process_request\\(Stream &[a-z_]+, const std::string &[a-z_]+, int [a-z_]+,"
  "const std::string &[a-z_]+, int [a-z_]+, bool [a-z_]+, bool &[a-z_]+,"
  "const std::function<void\\(Request &\\)> &")
expect("process_request with the expected parameters" "${process_request}")
expect("Headers as a standard container, which 0.52 replaced" "using Headers = std::unordered_multimap<")
expect("the macro CPPHTTPLIB_LISTEN_BACKLOG" "#ifndef CPPHTTPLIB_LISTEN_BACKLOG")

string(REPEAT "-" 76 border)
string(REGEX MATCHALL "// ${border}" borders "${header}")
list(LENGTH borders count)
if(NOT count EQUAL 2)
  message(FATAL_ERROR "cpp-httplib ${header_version} in ${HTTPLIB_HEADER} does not have two border "
                      "lines around its implementation, so it cannot be compiled once.")
endif()
