#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace shm_injector::cluster {

/// What a server or kubectl said, on one printable line, with no full stop.
std::string shown_cause(std::string_view cause);

/// A call to the API server that gave no usable answer.
class ApiError : public std::runtime_error {
 public:
  /// `call` is such as "GET /api", and `cause` is in the server's words if it gave any.
  ApiError(int status, std::string_view cause, std::string_view call = "");

  [[nodiscard]] int status() const { return status_; }
  [[nodiscard]] bool is_not_found() const { return status_ == 404; }
  [[nodiscard]] bool is_conflict() const { return status_ == 409; }
  [[nodiscard]] bool is_forbidden() const { return status_ == 403; }
  /// Whether validation or a policy refused the object itself, whoever had sent it and whenever.
  [[nodiscard]] bool is_refusal() const;
  /// Whether a call of the API server's to a webhook with such a name failed. It is a glob.
  [[nodiscard]] bool is_failure_of_webhook(std::string_view name) const;

  /// As `shown_cause` gives it.
  [[nodiscard]] const std::string& cause() const { return cause_; }
  /// The one that the caller lacks, as in "list pods across the cluster", or else empty.
  [[nodiscard]] std::string permission() const;

 private:
  int status_;  ///< Zero if there was no reply.
  std::string cause_;
};

}  // namespace shm_injector::cluster
