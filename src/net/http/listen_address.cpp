#include "net/http/listen_address.h"

#include <charconv>
#include <cstdint>
#include <stdexcept>

#include "shm_injector/text.h"

namespace shm_injector {

ListenAddress ListenAddress::parse(std::string_view text) {
  const auto colon = text.rfind(':');
  auto host = text.substr(0, colon);
  const auto digits = colon == std::string_view::npos ? "" : text.substr(colon + 1);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), port);
  if (error != std::errc() || end != digits.end() || (host.contains(':') && !bracketed)) {
    throw std::invalid_argument(in_quotes(text) +
                                " is not HOST:PORT, such as :8443, 127.0.0.1:8443 or [::1]:8443");
  }
  return {.host = std::string(host), .port = port};
}

std::string ListenAddress::text() const {
  return (host.contains(':') ? '[' + host + ']' : host) + ':' + std::to_string(port);
}

}  // namespace shm_injector
