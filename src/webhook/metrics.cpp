#include "webhook/metrics.h"

#include <prometheus/text_serializer.h>

namespace shm_injector {
namespace {

using Buckets = prometheus::Histogram::BucketBoundaries;

auto& family(auto builder, prometheus::Registry& registry, const char* name, const char* help) {
  return builder.Name(std::string("shm_injector_") + name).Help(help).Register(registry);
}

Buckets size_buckets() {
  Buckets bounds;
  for (Bytes size = 128 * kMi; size <= 1024 * kGi; size *= 2) {
    bounds.push_back(static_cast<double>(size));
  }
  return bounds;
}

}  // namespace

Metrics::Metrics(const std::string& version)
    : requests_(family(prometheus::BuildCounter(), registry_, "requests_total",
                       "Requests to the webhook, by kind, outcome and reason code.")),
      refused_connections_(family(prometheus::BuildCounter(), registry_,
                                  "refused_connections_total",
                                  "Connections that the server refused or dropped, by reason.")),
      expiry_(family(prometheus::BuildGauge(), registry_, "certificate_expiry_timestamp_seconds",
                     "When the certificate in use expires.")),
      duration_(family(prometheus::BuildHistogram(), registry_, "request_duration_seconds",
                       "Time from the last byte of a review to its answer.")
                    .Add({}, Buckets{0.00005, 0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01,
                                     0.025, 0.1, 0.25, 1, 3})),
      granted_size_(family(prometheus::BuildHistogram(), registry_, "granted_size_bytes",
                           "Sizes written to /dev/shm volumes, dry runs aside.")
                        .Add({}, size_buckets())),
      renewal_failures_(family(prometheus::BuildCounter(), registry_,
                               "certificate_renewal_failures_total",
                               "Failed attempts to renew, publish or reload a certificate.")
                            .Add({})),
      secret_missing_(family(prometheus::BuildGauge(), registry_, "certificate_secret_missing",
                             "1 while the certificate Secret is gone; helm upgrade restores it.")
                          .Add({})),
      open_connections_(family(prometheus::BuildGauge(), registry_, "open_connections",
                               "Connections open on the webhook port.")
                            .Add({})),
      ready_(family(prometheus::BuildGauge(), registry_, "ready", "1 while /readyz answers 200.")
                 .Add({})) {
  family(prometheus::BuildGauge(), registry_, "build_info", "The version, as a label.")
      .Add({{"version", version}})
      .Set(1);
  // The series must exist at zero, or an alert on its increase would miss the first event.
  for (const char* reason : {"too-many", "evicted"}) refused_connections_.Add({{"reason", reason}});
}

void Metrics::count_answer(const Answer& answer, std::chrono::duration<double> elapsed) {
  answers(answer).Increment();
  duration_.Observe(elapsed.count());
  const Decision& decision = answer.decision;
  const bool sized = decision.reason == Reason::kAdded || decision.reason == Reason::kCapped ||
                     decision.reason == Reason::kResized;
  if (sized && answer.outcome == Outcome::kPatched && !answer.subject.dry_run) {
    granted_size_.Observe(static_cast<double>(decision.size.value_or(0)));
  }
}

void Metrics::count_refused_request(std::string_view reason) {
  requests_.Add({{"kind", "other"}, {"outcome", "refused"}, {"reason", std::string(reason)}})
      .Increment();
}

void Metrics::count_refused_connection(std::string_view reason) {
  refused_connections_.Add({{"reason", std::string(reason)}}).Increment();
}

std::string Metrics::scrape(const ServerState& state) {
  const auto set_expiry = [&](const char* certificate, std::optional<tls::Time> time) {
    if (!time) return;
    expiry_.Add({{"certificate", certificate}})
        .Set(static_cast<double>(time->time_since_epoch().count()));
  };
  {
    const std::scoped_lock lock(mutex_);
    renewal_failures_.Increment(static_cast<double>(state.certificates.renewal_failures) -
                                renewal_failures_.Value());
  }
  set_expiry("leaf", state.certificates.leaf_expiry);
  set_expiry("ca", state.certificates.authority_expiry);
  secret_missing_.Set(state.certificates.secret_missing ? 1 : 0);
  open_connections_.Set(static_cast<double>(state.open_connections));
  ready_.Set(state.why_not_ready.empty() ? 1 : 0);
  return prometheus::TextSerializer().Serialize(registry_.Collect());
}

prometheus::Counter& Metrics::answers(const Answer& answer) {
  const std::scoped_lock lock(mutex_);
  auto*& counter = answers_[{answer.subject.kind, answer.outcome, answer.decision.reason}];
  if (counter == nullptr) {
    counter = &requests_.Add({{"kind", std::string(kind_name(answer.subject.kind))},
                              {"outcome", std::string(outcome_code(answer.outcome))},
                              {"reason", std::string(reason_code(answer.decision.reason))}});
  }
  return *counter;
}

}  // namespace shm_injector
