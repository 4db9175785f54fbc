#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace shm_injector {

/// The longest name that Kubernetes allows.
inline constexpr std::size_t kMaxNameBytes = 253;

std::string_view trimmed(std::string_view text);

std::string lowercase(std::string_view text);

/// Whether `value` is the lower-case `word`, whatever its letter case and outer spaces.
bool reads_as(std::string_view value, std::string_view word);

/// Makes a user's text safe for a log line, a warning, an annotation or a terminal: printable
/// ASCII with the rest escaped, and "..." in place of what follows the first `max_bytes`.
std::string printable(std::string_view text, std::size_t max_bytes = 64);

/// The result of `printable`, in double quotes.
std::string in_quotes(std::string_view text, std::size_t max_bytes = 64);

/// "a", "a and b" or "a, b and c".
std::string listed_with_and(const std::vector<std::string>& words);

/// `*` matches any run of characters and `?` any one.
bool glob_matches(std::string_view pattern, std::string_view text);

bool any_glob_matches(const std::vector<std::string>& patterns, std::string_view text);

}  // namespace shm_injector
