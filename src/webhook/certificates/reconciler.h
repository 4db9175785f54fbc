#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "cluster/certificate_objects.h"
#include "webhook/certificates/certificate_store.h"
#include "webhook/certificates/renewal.h"

namespace shm_injector::tls {

struct ManagedSettings {
  cluster::ApiAccess access;
  std::string secret;
  std::string registration;
  RenewalSettings renewal;
};

/// Brings the Secret, the caBundle and the certificate in use into agreement. Every replica does
/// the same, with no leader. Each write is conditional on what was read, so if two replicas write
/// at once, one write fails, and that replica takes up the other's keys on its next pass.
///
/// It is the API server that judges a certificate, so all dates follow the API server's clock.
/// `own_time` may be wrong by any amount, but must advance steadily.
class Reconciler {
 public:
  /// Called once for each pass. It may throw.
  using Connect = std::function<std::unique_ptr<cluster::Api>()>;

  Reconciler(ManagedSettings settings, Connect connect, CertificateStore& store);

  /// One pass. False if it could not finish, and should be repeated soon.
  bool reconcile(Time own_time);

  /// Whether another pass is needed even though nothing in the cluster has changed.
  [[nodiscard]] bool is_due(Time own_time) const;

 private:
  bool sync_with_cluster(Time own_time);
  void set_clock(Time server_time, Time own_time);
  bool agree_through_secret(cluster::Api& api, const cluster::Secret& secret,
                            bool others_may_have_keys, Time now);
  void publish(cluster::Api& api, const cluster::RegisteredBundles& registration, Time now);
  void note_published(Time now);
  void serve(bool is_trusted, Time now);
  void note_secret_missing(bool missing);
  void note_failure(const std::string& cause);

  ManagedSettings settings_;
  Connect connect_;
  CertificateStore& store_;
  std::chrono::seconds clock_correction_{0};
  Credentials credentials_;
  std::optional<Certificate> serving_authority_;
  std::optional<Time> next_published_since_;
  std::optional<Time> trusted_since_;
  std::optional<Time> secret_empty_since_;
  std::string last_failure_;
};

}  // namespace shm_injector::tls
