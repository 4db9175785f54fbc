# The compiler and the libraries. Tools that only tests, linters or the benchmark need are in
# scripts/environments, so that building the binary or the image does not download them.
channels: [conda-forge, nodefaults]
dependencies:
  - gxx=15.2.0
  - cmake=4.*
  - ninja=1.*
  - ccache=4.*
  - patchelf=0.*
  - cpp-httplib=0.43.2  # CMakeLists.txt asks for the same version, and says why.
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
