#pragma once

#include <string>
#include <utility>

#include "cluster/api_error.h"

namespace shm_injector::cluster {

/// Something that a tool should have seen and could not. It ends up as a finding. All is printable.
struct Unread {
  std::string what;
  std::string why;
  std::string permission;  ///< The one for lack of which it was not read, if any.

  static Unread of(std::string what, const ApiError& error) {
    return {std::move(what), error.cause(), error.permission()};
  }

  [[nodiscard]] std::string sentence() const {
    return "Could not read " + what + ": " +
           (permission.empty() ? why : "you lack the permission to " + permission) + '.';
  }
};

}  // namespace shm_injector::cluster
