#include "webhook/certificates/credentials.h"

namespace shm_injector::tls {
namespace {

// These names are a stored format: every later release must read them.
constexpr const char* kAuthority = "ca";
constexpr const char* kLeaf = "tls";
constexpr const char* kNextAuthority = "next-ca";
constexpr const char* kPreviousAuthority = "previous-ca.crt";

std::string_view value_of(const StringMap& data, const std::string& key) {
  const auto found = data.find(key);
  return found == data.end() ? std::string_view() : found->second;
}

std::optional<KeyPair> decode_pair(const StringMap& data, const std::string& name,
                                   bool is_authority) {
  const auto pair = KeyPair::parse(value_of(data, name + ".crt"), value_of(data, name + ".key"));
  if (!pair || pair->certificate().is_authority() != is_authority) return std::nullopt;
  return *pair;
}

void encode_pair(StringMap& data, const std::string& name, const std::optional<KeyPair>& pair) {
  data[name + ".crt"] = pair ? pair->certificate().pem() : "";
  data[name + ".key"] = pair ? pair->key_pem() : "";
}

}  // namespace

Credentials Credentials::decode(const StringMap& data) {
  Credentials credentials{
      .authority = decode_pair(data, kAuthority, /*is_authority=*/true),
      .leaf = decode_pair(data, kLeaf, /*is_authority=*/false),
      .next_authority = decode_pair(data, kNextAuthority, /*is_authority=*/true)};
  if (const auto previous = Certificate::parse_all(value_of(data, kPreviousAuthority))) {
    credentials.previous_authority = previous->front();
  }
  return credentials;
}

StringMap Credentials::encode() const {
  StringMap data;
  encode_pair(data, kAuthority, authority);
  encode_pair(data, kLeaf, leaf);
  encode_pair(data, kNextAuthority, next_authority);
  data[kPreviousAuthority] = previous_authority ? previous_authority->pem() : "";
  return data;
}

std::vector<Certificate> Credentials::authorities() const {
  std::vector<Certificate> all;
  if (authority) all.push_back(authority->certificate());
  if (next_authority) all.push_back(next_authority->certificate());
  if (previous_authority) all.push_back(*previous_authority);
  return all;
}

}  // namespace shm_injector::tls
