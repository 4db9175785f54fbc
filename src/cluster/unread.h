#pragma once

#include <string>
#include <utility>

#include "cluster/api_error.h"

namespace shm_injector::cluster {

/// Something that a tool needed and could not read. It becomes a finding. All fields are printable.
struct Unread {
  std::string what;
  std::string why;
  std::string permission;  ///< The missing permission, if that was the cause.

  static Unread of(std::string what, const ApiError& error) {
    return {std::move(what), error.cause(), error.permission()};
  }

  [[nodiscard]] std::string sentence() const {
    return "Could not read " + what + ": " +
           (permission.empty() ? why : "you lack the permission to " + permission) + '.';
  }
};

}  // namespace shm_injector::cluster
