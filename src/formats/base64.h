#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace shm_injector {

/// Standard base64 with padding, as Kubernetes writes bytes in JSON.
void append_base64(std::string& text, std::string_view bytes);
std::string base64_encode(std::string_view bytes);
std::optional<std::string> base64_decode(std::string_view text);

}  // namespace shm_injector
