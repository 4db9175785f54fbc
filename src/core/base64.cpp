#include "shm_injector/base64.h"

#include <openssl/evp.h>

#include <algorithm>

namespace shm_injector {
namespace {

/// Runs one of OpenSSL's two block coders. Nothing if it does not give `size` bytes.
std::optional<std::string> code_block(auto coder, std::string_view input, std::size_t size) {
  std::string output(size, '\0');  // The encoder's final zero lands on the string's own.
  const int written =
      coder(reinterpret_cast<unsigned char*>(output.data()),
            reinterpret_cast<const unsigned char*>(input.data()), static_cast<int>(input.size()));
  if (written != std::ssize(output)) return std::nullopt;
  return output;
}

}  // namespace

std::string base64_encode(std::string_view bytes) {
  return code_block(EVP_EncodeBlock, bytes, (bytes.size() + 2) / 3 * 4).value();
}

std::optional<std::string> base64_decode(std::string_view text) {
  // OpenSSL decodes "=" as zero bits wherever it stands.
  const auto padding = text.substr(std::min(text.find('='), text.size()));
  if (text.size() % 4 != 0 || !std::string_view("==").starts_with(padding)) return std::nullopt;
  auto bytes = code_block(EVP_DecodeBlock, text, text.size() / 4 * 3);
  if (bytes) bytes->resize(bytes->size() - padding.size());
  return bytes;
}

}  // namespace shm_injector
