#pragma once

#include <prometheus/counter.h>
#include <prometheus/family.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <tuple>

#include "webhook/certificates/certificate_store.h"
#include "webhook/review.h"

namespace shm_injector {

/// The state of the server at the time of a scrape.
struct ServerState {
  std::string_view why_not_ready;  ///< Empty while it is ready.
  std::size_t open_connections = 0;
  tls::CertificateStatus certificates;
};

/// Every label value is a code of ours, never a user's text, so the series are bounded.
class Metrics {
 public:
  explicit Metrics(const std::string& version);

  void count_answer(const Answer& answer, std::chrono::duration<double> elapsed);
  void count_refused_request(std::string_view reason);
  void count_refused_connection(std::string_view reason);

  /// The metrics, in Prometheus' text format.
  std::string scrape(const ServerState& state);

 private:
  prometheus::Counter& answers(const Answer& answer);

  prometheus::Registry registry_;
  prometheus::Family<prometheus::Counter>& requests_;
  prometheus::Family<prometheus::Counter>& refused_connections_;
  prometheus::Family<prometheus::Gauge>& expiry_;
  prometheus::Histogram& duration_;
  prometheus::Histogram& granted_size_;
  prometheus::Counter& renewal_failures_;
  prometheus::Gauge& secret_missing_;
  prometheus::Gauge& open_connections_;
  prometheus::Gauge& ready_;
  std::mutex mutex_;
  /// A cache, because finding a series by its labels costs more than the decision that it counts.
  std::map<std::tuple<std::optional<WorkloadKind>, Outcome, Reason>, prometheus::Counter*> answers_;
};

}  // namespace shm_injector
