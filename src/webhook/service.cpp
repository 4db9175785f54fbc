#include "webhook/service.h"

#include <atomic>
#include <optional>
#include <stdexcept>

#include "net/tls/server_context.h"
#include "support/log.h"
#include "webhook/certificates/managed_certificates.h"
#include "webhook/node_watch.h"
#include "webhook/process.h"
#include "webhook/routes.h"
#include "webhook/stop_signals.h"

namespace shm_injector {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

class Service {
 public:
  Service(const ServiceOptions& options, StopSignals& signals)
      : options_(options),
        signals_(signals),
        metrics_(options.version),
        nodes_(options.node_access),
        reviewer_(options.policy, metrics_,
                  nodes_ ? std::bind_front(&NodeWatch::find_for, &*nodes_) : FindMpsNode()),
        tls_(tls::make_server_context(certificates_)),
        webhook_({.tls = tls_.get(),
                  .max_connections = options.max_connections,
                  .favoured_user_agent = "kube-apiserver-admission",
                  .on_refused = std::bind_front(&Service::note_refused_connection, this)}),
        ops_({.max_connections = limits::kMaxOpsConnections,
              .idle_timeout = limits::kOpsIdleTimeout}) {
    add_post_routes(
        webhook_, review_routes(reviewer_, std::bind_front(&Service::note_refused_request, this)));
    add_get_routes(ops_, ops_routes(metrics_, [this] { return state(); }));
  }

  void run() {
    if (const auto* files = std::get_if<tls::CertificateFiles>(&options_.certificates)) {
      from_files_.emplace(*files, certificates_);
    }
    const auto address = webhook_.start(options_.listen);
    const auto ops_address = ops_.start(options_.ops_listen);
    log::info(
        "listening",
        {{"webhook", address.text()}, {"ops", ops_address.text()}, {"version", options_.version}});
    if (const auto* settings = std::get_if<tls::ManagedSettings>(&options_.certificates)) {
      managed_.emplace(*settings, certificates_);
    }
    while (!signals_.wait(1s)) {
      if (webhook_.has_failed() || ops_.has_failed()) {
        throw std::runtime_error("the server can no longer accept connections");
      }
    }
    drain();
  }

 private:
  void drain() {
    const auto deadline = steady_clock::now() + options_.drain_timeout;
    draining_ = true;
    webhook_.begin_draining();
    log::info("draining", {{"connections", std::to_string(webhook_.open_connections())}});
    bool hurry = signals_.wait(std::min(options_.drain_delay, options_.drain_timeout));
    webhook_.stop_accepting();
    // No more handshakes will come, so stop managing the certificates. Otherwise we would write our
    // keys back into a Secret that someone emptied on purpose.
    managed_.reset();
    log::info("waiting for connections to end");
    // Wait at least once: a connection accepted just now may not have been counted yet.
    while (!hurry) {
      hurry = signals_.wait(50ms);
      if (webhook_.open_connections() == 0 || steady_clock::now() >= deadline) break;
    }
    log::info("stopped", {{"connections_cut", std::to_string(webhook_.open_connections())}});
  }

  [[nodiscard]] ServerState state() const {
    const auto certificates = certificates_.status();
    const std::string_view obstacle = !certificates.ready ? "the API server cannot trust us yet"
                                      : draining_         ? "shutting down"
                                      : nodes_ && !nodes_->is_settled()
                                          ? "the nodes have not been listed yet"
                                          : "";
    return {.why_not_ready = obstacle,
            .open_connections = webhook_.open_connections(),
            .certificates = certificates};
  }

  void note_refused_request(std::string_view reason, std::string_view cause) {
    metrics_.count_refused_request(reason);
    if (request_throttle_.permits()) {
      log::warn("refused a request", {{"reason", reason}, {"cause", cause}});
    }
  }

  void note_refused_connection(std::string_view reason, std::string_view cause) {
    metrics_.count_refused_connection(reason);
    if (connection_throttle_.permits()) {
      log::warn("refused a connection", {{"reason", reason}, {"cause", cause}});
    }
  }

  const ServiceOptions& options_;
  StopSignals& signals_;
  std::atomic<bool> draining_ = false;
  log::Throttle request_throttle_{1s};
  log::Throttle connection_throttle_{1s};
  Metrics metrics_;
  std::optional<NodeWatch> nodes_;
  Reviewer reviewer_;
  tls::CertificateStore certificates_;
  std::optional<tls::FileCertificates> from_files_;
  std::optional<tls::ManagedCertificates> managed_;
  tls::Context tls_;
  // These are declared last, so that their threads end before anything that they use.
  HttpServer webhook_;
  HttpServer ops_;
};

}  // namespace

void run_service(const ServiceOptions& options) {
  prepare_process(options.max_connections);
  StopSignals signals(options.drain_timeout);
  const log::InBackground logging;
  Service(options, signals).run();
}

}  // namespace shm_injector
