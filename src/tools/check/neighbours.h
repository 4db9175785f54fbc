#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/json/json_view.h"
#include "tools/check/inputs.h"

namespace shm_injector::check {

/// An API resource whose objects reveal that a neighbour is installed.
struct Source {
  std::string_view group;
  std::string_view version;
  std::string_view resource;

  [[nodiscard]] cluster::Collection collection() const {
    return {.resource = resource, .group = group, .version = version};
  }

  friend auto operator<=>(const Source&, const Source&) = default;
};

/// One object of a source.
struct NeighbourObject {
  const CheckInputs& inputs;
  Source source;
  JsonView object;
};

/// What harm our volume does under the settings in one object.
struct NeighbourHarm {
  /// Whether this pod would be affected. The function is empty if the settings are safe, and must
  /// not outlive the object.
  std::function<bool(const AffectedPod&)> harms;
  advice::Step cure;
};

/// A component that our volume can harm. docs/side-effects.md has a row for each.
struct Neighbour {
  std::string_view code;
  std::string_view title;
  Result result = Result::kFailed;  ///< The result if a workload would be harmed.
  Result with_no_workload = Result::kPassed;
  std::string_view harm;
  std::vector<Source> sources;
  /// Returns nullopt if the object is not this neighbour's, and throws if it cannot tell.
  std::optional<NeighbourHarm> (*look)(const NeighbourObject&) = nullptr;
};

const std::vector<Neighbour>& known_neighbours();

}  // namespace shm_injector::check
