#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "cluster/watcher.h"
#include "webhook/certificates/reconciler.h"

namespace shm_injector::tls {

/// Runs a Reconciler whenever the Secret or the registration changes or a renewal is due.
class ManagedCertificates {
 public:
  ManagedCertificates(const ManagedSettings& settings, CertificateStore& store);

 private:
  void run(const std::stop_token& stop);
  void note_change();
  bool wait_for_change(const std::stop_token& stop, std::chrono::milliseconds timeout);

  Reconciler reconciler_;
  std::mutex mutex_;
  std::condition_variable_any changed_signal_;
  bool changed_ = true;
  cluster::Watcher secret_watcher_;
  cluster::Watcher registration_watcher_;
  std::jthread thread_;
};

}  // namespace shm_injector::tls
