#include "monitor/monitor.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <thread>
#include <utility>

#include "monitor/events.h"
#include "monitor/exporter.h"
#include "monitor/kubelets.h"
#include "net/http/get_routes.h"
#include "net/http/server_limits.h"
#include "support/log.h"

namespace shm_injector::monitor {
namespace {

using std::chrono::steady_clock;

/// The cap is low, since each scrape holds a page of megabytes. Idle connections give way to a
/// probe.
constexpr std::size_t kMaxScrapes = 6;

void prepare_process() {
  // The monitor holds nothing that must be saved. As a container's first process, it would ignore
  // these signals without a handler.
  for (const int signal : {SIGTERM, SIGINT}) std::signal(signal, [](int) { _exit(EXIT_SUCCESS); });
  std::signal(SIGPIPE, SIG_IGN);
#ifdef __GLIBC__
  // Each thread would otherwise keep the memory of its largest reply.
  mallopt(M_ARENA_MAX, 2);
  mallopt(M_MMAP_THRESHOLD, 64 * limits::kKiB);
#endif
}

class Monitor {
 public:
  explicit Monitor(const Options& options)
      : options_(options),
        exporter_(options.version),
        events_(options),
        server_({.max_connections = kMaxScrapes, .idle_timeout = limits::kOpsIdleTimeout}) {
    const auto scrape = [this] {
      return Page{.text = exporter_.page(),
                  .content_type = "text/plain; version=0.0.4; charset=utf-8"};
    };
    add_get_routes(server_,
                   {{"/healthz", [] { return Page{.text = "ok\n"}; }}, {"/metrics", scrape}});
  }

  [[noreturn]] void run() {
    log::info("listening",
              {{"ops", server_.start(options_.listen).text()}, {"version", options_.version}});
    if (!options_.kubelets.verify_certificates) {
      log::warn("the certificates of kubelets are not verified");
    }
    while (!server_.has_failed()) {
      const auto start = steady_clock::now();
      do_round(start);
      std::this_thread::sleep_until(start + options_.interval);
    }
    throw std::runtime_error("the server can no longer accept connections");
  }

 private:
  void do_round(steady_clock::time_point start) try {
    const bool nodes_are_current = refresh_nodes();
    const auto round =
        std::make_shared<const Round>(ask_kubelets(nodes_, options_.access, options_.kubelets));
    exporter_.publish(round, nodes_are_current, steady_clock::now() - start);
    log_silent_nodes(round->silent_nodes);
    if (options_.write_events) exporter_.count(events_.warn_of(round->volumes));
  } catch (const std::runtime_error& error) {
    log::warn("cannot ask the kubelets", {{"cause", error.what()}});
    exporter_.publish(std::make_shared<const Round>(), false, steady_clock::now() - start);
  }

  /// Returns false if the nodes cannot be listed. The last list then stays in use.
  bool refresh_nodes() try {
    nodes_ = list_nodes(options_.access, list_backoff_);
    return true;
  } catch (const std::runtime_error& error) {
    log::warn("cannot list the nodes", {{"cause", error.what()}});
    return false;
  }

  /// One warning for each kind of fault, however many nodes have it.
  void log_silent_nodes(const std::vector<SilentNode>& nodes) const {
    for (auto node = nodes.begin(); node != nodes.end(); ++node) {
      log::debug("a kubelet gave no figures", {{"node", node->name}, {"cause", node->cause}});
      if (std::ranges::find(nodes, node->fault, &SilentNode::fault) != node) continue;
      const auto count = std::ranges::count(nodes, node->fault, &SilentNode::fault);
      log::warn(
          "kubelets gave no figures",
          {{"reason", kFaultCodes.at(std::to_underlying(node->fault))},
           {"nodes", std::to_string(count)},
           {"first", node->name},
           {"cause", node->cause},
           {"advice", node->fault == Fault::kCertificate ? options_.certificate_advice : ""}});
    }
  }

  const Options& options_;
  std::vector<Node> nodes_;
  cluster::Backoff list_backoff_;
  Exporter exporter_;
  EventWriter events_;
  HttpServer server_;  ///< Declared last, so that its threads end before anything that they use.
};

}  // namespace

void run(const Options& options) {
  prepare_process();
  Monitor(options).run();
}

}  // namespace shm_injector::monitor
