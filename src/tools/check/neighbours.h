#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/json/json_view.h"
#include "tools/check/inputs.h"

namespace shm_injector::check {

/// Where the API serves the objects that show a neighbour.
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

/// How the settings in one object take to our volume.
struct NeighbourHarm {
  /// Whether they would harm this pod. It is empty if they are safe, and not kept past the object.
  std::function<bool(const AffectedPod&)> harms;
  advice::Step cure;
};

/// A component that our volume can harm. docs/side-effects.md has a row for each.
struct Neighbour {
  std::string_view code;
  std::string_view title;
  Result result = Result::kFailed;  ///< When a workload would be harmed.
  Result with_no_workload = Result::kPassed;
  std::string_view harm;
  std::vector<Source> sources;
  /// Nothing if the object is not this neighbour's. It throws if it cannot tell.
  std::optional<NeighbourHarm> (*look)(const NeighbourObject&) = nullptr;
};

const std::vector<Neighbour>& known_neighbours();

}  // namespace shm_injector::check
