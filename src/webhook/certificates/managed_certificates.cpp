#include "webhook/certificates/managed_certificates.h"

#include <utility>

#include "support/pause.h"

namespace shm_injector::tls {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr auto kTick = 250ms;
constexpr auto kRetryDelay = 1s;
/// Polling finds the changes that a watch would miss if its connection had died.
constexpr auto kResyncInterval = 10s;
/// Bounds our calls if another client keeps undoing our writes.
constexpr auto kLeastInterval = 50ms;

}  // namespace

ManagedCertificates::ManagedCertificates(const ManagedSettings& settings, CertificateStore& store)
    : reconciler_(
          settings,
          [access = settings.access] { return std::make_unique<cluster::ApiClient>(access); },
          store),
      secret_watcher_(settings.access, cluster::secrets_path(settings.access.namespace_name),
                      settings.secret, [this] { note_change(); }),
      registration_watcher_(settings.access, cluster::registrations_path(), settings.registration,
                            [this] { note_change(); }),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void ManagedCertificates::run(const std::stop_token& stop) {
  // If the node's clock jumps while the API server is unreachable, the certificates must not be
  // judged by the new time.
  const auto own_time = [wall = std::chrono::system_clock::now(), start = steady_clock::now()] {
    return std::chrono::floor<std::chrono::seconds>(wall + (steady_clock::now() - start));
  };
  auto next_pass = steady_clock::now();
  bool in_order = false;
  while (!stop.stop_requested()) {
    const bool changed = wait_for_change(stop, kTick);
    const bool due = in_order && reconciler_.is_due(own_time());
    if (stop.stop_requested() || (!changed && !due && steady_clock::now() < next_pass)) continue;
    in_order = reconciler_.reconcile(own_time());
    next_pass = steady_clock::now() + (in_order ? kResyncInterval : kRetryDelay);
    pause_for(stop, kLeastInterval);
  }
}

void ManagedCertificates::note_change() {
  const std::scoped_lock lock(mutex_);
  changed_ = true;
  changed_signal_.notify_one();
}

bool ManagedCertificates::wait_for_change(const std::stop_token& stop,
                                          std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  changed_signal_.wait_for(lock, stop, timeout, [this] { return changed_; });
  return std::exchange(changed_, false);
}

}  // namespace shm_injector::tls
