#pragma once

#include <string>
#include <string_view>

namespace shm_injector {

struct ListenAddress {
  std::string host;  ///< Empty for every address, IPv4 and IPv6.
  int port = 0;      ///< Zero for any free one.

  /// Reads "HOST:PORT", "[::1]:PORT" or ":PORT". Throws std::invalid_argument.
  static ListenAddress parse(std::string_view text);

  [[nodiscard]] std::string text() const;
};

}  // namespace shm_injector
