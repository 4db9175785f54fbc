#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "cluster/api_client.h"
#include "net/http/listen_address.h"
#include "shm_injector/policy.h"
#include "support/usage.h"

/// The optional exporter of usage. In each round it lists the nodes and asks every kubelet. It then
/// serves the figures as metrics, and keeps an Event on each pod for as long as it is nearly full.
namespace shm_injector::monitor {

/// The names that people and platforms give to a volume at /dev/shm.
std::vector<std::string> usual_volume_names();

struct KubeletOptions {
  std::filesystem::path ca_file;  ///< Empty for the cluster's CA.
  bool verify_certificates = true;
  std::chrono::seconds timeout{10};
  std::size_t calls_at_once = 64;
  /// Globs. The webhook's own volume is always watched.
  std::vector<std::string> volume_names = usual_volume_names();
};

struct Options {
  std::string version;
  ListenAddress listen{.port = 8080};
  cluster::ApiAccess access;
  KubeletOptions kubelets;
  std::string certificate_advice;  ///< What the log says about a certificate that is not trusted.
  std::chrono::seconds interval{60};
  bool write_events = true;
  int threshold_percent = kNearlyFullPercent;
  Policy policy;  ///< Keeps the advised size within `size.max`.
};

/// Runs until a signal ends the process. Throws if it cannot listen.
[[noreturn]] void run(const Options& options);

}  // namespace shm_injector::monitor
