#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace shm_injector::cluster {

/// Turns a message from a server or kubectl into one printable line with no full stop.
std::string shown_cause(std::string_view cause);

/// A call to the API server that gave no usable answer.
class ApiError : public std::runtime_error {
 public:
  /// `call` names the request, as in "GET /api". `cause` is the server's message, if it sent one.
  ApiError(int status, std::string_view cause, std::string_view call = "");

  [[nodiscard]] int status() const { return status_; }
  [[nodiscard]] bool is_not_found() const { return status_ == 404; }
  [[nodiscard]] bool is_conflict() const { return status_ == 409; }
  [[nodiscard]] bool is_forbidden() const { return status_ == 403; }
  /// Whether validation or a policy refused the object itself, regardless of who sent it or when.
  [[nodiscard]] bool is_refusal() const;
  /// Whether the API server failed to call a webhook whose name matches the glob `name`.
  [[nodiscard]] bool is_failure_of_webhook(std::string_view name) const;

  /// The cause, tidied by `shown_cause`.
  [[nodiscard]] const std::string& cause() const { return cause_; }
  /// The permission that the caller lacks, as in "list pods across the cluster", or else empty.
  [[nodiscard]] std::string permission() const;

 private:
  int status_;  ///< Zero if there was no reply.
  std::string cause_;
};

}  // namespace shm_injector::cluster
