# The compiler and the libraries. Tools that only tests, linters or the benchmark need are in
# scripts/environments, so that building the binary or the image does not download them.
channels: [conda-forge, nodefaults]
dependencies:
  - gxx=15.2.0
  - cmake=4.*
  - ninja=1.*
  - make=4.*
  - ccache=4.*
  - patchelf=0.*
  # arm64 has packages only from 0.51, and 0.52 changes a type that src/net/http uses.
  - cpp-httplib>=0.43.2,<0.52  # x86_64: cpp-httplib=0.43.2
  - openssl=3.*
  - nlohmann_json=3.12.0
  - simdjson=4.6.4
  - simdutf=8.2.0
  - reproc-cpp=14.2.8.*  # Earlier ones fail where the open-file limit is very high.
  - yaml-cpp=0.8.0
  - spdlog=1.17.0
  - cli11=2.6.2
  - prometheus-cpp=1.3.0
  - catch2=3.13.0
