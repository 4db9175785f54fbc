#include "core/size_annotation.h"

#include <algorithm>
#include <string>

#include "shm_injector/text.h"

namespace shm_injector {
namespace {

using Result = std::expected<Bytes, std::string_view>;

/// "g", "gb", "GiB" and "gi" all mean Gi to people who come from Docker.
std::optional<std::string> docker_suffix(std::string_view written) {
  const std::string suffix = lowercase(written);
  if (suffix == "b") return "";
  if (suffix.empty() || !std::string_view("kmgtp").contains(suffix.front())) return std::nullopt;
  const auto rest = std::string_view(suffix).substr(1);
  if (!rest.empty() && rest != "b" && rest != "i" && rest != "ib") return std::nullopt;
  return std::string{static_cast<char>(suffix.front() - 'a' + 'A'), 'i'};
}

std::optional<Bytes> parse_size(std::string_view text) {
  const std::string number(text.substr(0, text.find_first_not_of("+-.0123456789")));
  const auto suffix = trimmed(text.substr(number.size()));
  const auto as_kubernetes = parse_quantity(number + std::string(suffix));
  // Kubernetes itself writes 1.2Gi as 1288490188800m, but nobody means half a byte by 512m.
  if (as_kubernetes && (suffix != "m" || *as_kubernetes >= kMi)) return as_kubernetes;
  return docker_suffix(suffix).and_then(
      [&](const std::string& binary) { return parse_quantity(number + binary); });
}

Result parse_share(std::string_view number, std::optional<Bytes> memory_limit) {
  const auto percent = Percent::parse(trimmed(number));
  if (!percent) return std::unexpected("is not between 0% and 100% (write 8Gi or 75%)");
  if (!memory_limit) return std::unexpected("needs a memory limit (set one, or write 8Gi)");
  return percent->of(*memory_limit);
}

Result parse_absolute(std::string_view text) {
  const auto size = parse_size(text);
  if (!size) return std::unexpected("is not a size (write 8Gi or 75%)");
  if (*size < 0) return std::unexpected("is negative (write 8Gi or 75%)");
  return *size;
}

}  // namespace

Result parse_size_annotation(std::string_view text, std::optional<Bytes> memory_limit) {
  text = trimmed(text);
  const auto size = text.ends_with('%') ? parse_share(text.substr(0, text.size() - 1), memory_limit)
                                        : parse_absolute(text);
  if (size && *size < kMi) return std::unexpected("is under 1Mi (write 8Gi or 75%)");
  return size;
}

}  // namespace shm_injector
