#include "net/tls/issue.h"

#include <openssl/bn.h>
#include <openssl/evp.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <format>

#include "net/tls/openssl_handle.h"

namespace shm_injector::tls {
namespace {

KeyPair unsigned_pair(const std::string& common_name, Time now, Time expiry) {
  const std::shared_ptr<EVP_PKEY> key(EVP_EC_gen("P-256"), EVP_PKEY_free);
  const Certificate certificate(X509_new());
  X509* x509 = certificate.native();
  const Handle<BIGNUM, BN_free> serial(BN_new());
  require(key && x509 != nullptr && serial &&
              BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1,
          "make a key");
  const auto set_time = [](ASN1_TIME* field, Time time) {
    return ASN1_TIME_set(field, time.time_since_epoch().count()) != nullptr;
  };
  require(X509_set_version(x509, X509_VERSION_3) == 1 &&
              BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(x509)) != nullptr &&
              set_time(X509_getm_notBefore(x509), now - kBackdating) &&
              set_time(X509_getm_notAfter(x509), expiry) && X509_set_pubkey(x509, key.get()) == 1 &&
              X509_NAME_add_entry_by_txt(
                  X509_get_subject_name(x509), "CN", MBSTRING_ASC,
                  reinterpret_cast<const unsigned char*>(common_name.c_str()), -1, -1, 0) == 1,
          "make a certificate");
  return {{certificate}, key};
}

struct Extension {
  int id;
  std::string value;
};

KeyPair sign(const KeyPair& subject, const KeyPair& issuer,
             std::initializer_list<Extension> extensions) {
  X509* x509 = subject.certificate().native();
  X509* issuer_x509 = issuer.certificate().native();
  require(X509_set_issuer_name(x509, X509_get_subject_name(issuer_x509)) == 1, "name the issuer");
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer_x509, x509, nullptr, nullptr, 0);
  for (const auto& [id, value] : extensions) {
    const Handle<X509_EXTENSION, X509_EXTENSION_free> extension(
        X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()));
    require(extension && X509_add_ext(x509, extension.get(), -1) == 1, "add an extension");
  }
  require(X509_sign(x509, issuer.native_key(), EVP_sha256()) > 0, "sign a certificate");
  // The pair is parsed again, since OpenSSL caches what it found in the unfinished certificate.
  return KeyPair::parse(subject.certificate().pem(), subject.key_pem()).value();
}

std::string alternative_names(const std::vector<std::string>& names) {
  std::string list;
  for (const auto& name : names) {
    const Handle<ASN1_OCTET_STRING, ASN1_OCTET_STRING_free> address(a2i_IPADDRESS(name.c_str()));
    list += std::format("{}{}:{}", list.empty() ? "" : ",", address ? "IP" : "DNS", name);
  }
  return list;
}

}  // namespace

KeyPair issue_authority(Time now, std::chrono::seconds lifetime) {
  const auto name = std::format("shm-injector CA {}", now.time_since_epoch().count());
  const KeyPair authority = unsigned_pair(name, now, now + lifetime);
  return sign(authority, authority,
              {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
               {NID_key_usage, "critical,keyCertSign"},
               {NID_subject_key_identifier, "hash"}});
}

KeyPair issue_leaf(const KeyPair& authority, const std::vector<std::string>& names, Time now,
                   std::chrono::seconds lifetime) {
  const Time expiry = std::min(now + lifetime, authority.certificate().not_after());
  return sign(unsigned_pair("shm-injector", now, expiry), authority,
              {{NID_basic_constraints, "critical,CA:FALSE"},
               {NID_key_usage, "critical,digitalSignature"},
               {NID_ext_key_usage, "serverAuth"},
               {NID_authority_key_identifier, "keyid,issuer"},
               {NID_subject_alt_name, alternative_names(names)}});
}

}  // namespace shm_injector::tls
