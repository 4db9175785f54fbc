#pragma once

#include <optional>
#include <string>

#include "cluster/certificate_objects.h"
#include "webhook/certificates/certificate_store.h"
#include "webhook/certificates/renewal.h"

namespace shm_injector::tls {

struct ManagedSettings {
  kube::ApiAccess access;
  std::string secret;
  std::string registration;
  RenewalSettings renewal;
};

/// Brings the Secret, the caBundle and the certificate in use into agreement. Every replica does
/// the same, with no leader: writes are conditional on what was read, and the loser adopts the
/// winner's on its next pass.
class Reconciler {
 public:
  Reconciler(ManagedSettings settings, CertificateStore& store);

  /// One pass. False if it could not finish, and should be repeated soon.
  bool reconcile(Time now);

  /// Whether time alone calls for another pass.
  [[nodiscard]] bool is_due(Time now) const;

 private:
  bool sync_with_cluster(Time now);
  bool agree_through_secret(kube::ApiClient& api, const kube::Secret& secret,
                            bool others_may_have_keys, Time now);
  void publish(kube::ApiClient& api, const kube::Registration& registration, Time now);
  void note_published(Time now);
  void serve(bool is_trusted, Time now);
  void note_secret_missing(bool missing);
  void note_failure(const std::string& cause);

  ManagedSettings settings_;
  CertificateStore& store_;
  Credentials credentials_;
  std::optional<Certificate> serving_authority_;
  std::optional<Time> next_published_since_;
  std::optional<Time> trusted_since_;
  std::optional<Time> secret_empty_since_;
  std::string last_failure_;
};

}  // namespace shm_injector::tls
