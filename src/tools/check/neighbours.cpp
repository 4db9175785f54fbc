#include "tools/check/neighbours.h"

#include <algorithm>
#include <format>
#include <stdexcept>
#include <utility>

#include "cluster/object_readers.h"
#include "shm_injector/text.h"

namespace shm_injector::check {
namespace {

/// Lists each source once, and passes its objects to every neighbour that uses that source.
class NeighbourCheck {
 public:
  explicit NeighbourCheck(const CheckInputs& inputs) : inputs_(inputs) {}

  std::vector<Finding> run() && {
    std::map<Source, std::vector<const Neighbour*>> by_source;
    for (const Neighbour& neighbour : known_neighbours()) {
      for (const Source& source : neighbour.sources) by_source[source].push_back(&neighbour);
    }
    for (const auto& [source, neighbours] : by_source) {
      const auto unread = list(source, [&](JsonView object) {
        for (const Neighbour* neighbour : neighbours)
          check_object(*neighbour, {inputs_, source, object});
      });
      if (!unread) continue;
      for (const Neighbour* neighbour : neighbours)
        results_[neighbour].push_back(blank_finding_for(*neighbour).unchecked(*unread));
    }
    std::vector<Finding> all;
    for (auto& [neighbour, results] : results_) all.append_range(std::move(results));
    return all;
  }

 private:
  static Finding blank_finding_for(const Neighbour& neighbour) {
    return {.code = std::string(neighbour.code), .subject = std::string(neighbour.title)};
  }

  /// Asks API discovery, which anyone may read, so that a user with few permissions still learns
  /// that a neighbour is absent.
  [[nodiscard]] bool serves(const Source& source, const std::string& version) const {
    JsonParser parser;
    const auto list = inputs_.connection.api().get_object(
        std::format("/apis/{}/{}", source.group, cluster::url_escape(version)), parser,
        "resources");
    bool found = false;
    list["resources"].for_each_item(
        [&](JsonView each) { found |= each["name"].string() == source.resource; });
    return found;
  }

  std::optional<cluster::Unread> list(const Source& source,
                                      const cluster::Connection::ItemHandler& take) const try {
    const auto group = inputs_.api_groups.find(source.group);
    if (group == inputs_.api_groups.end()) return std::nullopt;
    std::optional<cluster::Unread> unknown_version;
    for (const auto& version : group->second) {
      if (!serves(source, version)) continue;
      if (version == source.version) {
        inputs_.connection.api().list(source.collection().path(), take);
        return std::nullopt;
      }
      unknown_version = {.why = std::format("The cluster has {}.{} as {}, and only {} is known",
                                            source.resource, source.group, printable(version),
                                            source.version)};
    }
    return unknown_version;
  } catch (const cluster::ApiError& error) {
    return cluster::Unread::of(std::string(source.resource), error);
  }

  void check_object(const Neighbour& neighbour, const NeighbourObject& candidate) {
    Finding result = blank_finding_for(neighbour);
    result.subject += std::format(" ({}/{})", candidate.source.resource,
                                  cluster::name_in(candidate.object["metadata"]["name"]));
    try {
      auto harm = neighbour.look(candidate);
      if (!harm) return;
      fill_in_result(neighbour, *std::move(harm), result);
    } catch (const cluster::ApiError& error) {
      result = result.unchecked(error);
    } catch (const std::runtime_error& error) {
      result =
          result.unchecked({.why = std::format("Its settings cannot be read: {}", error.what())});
    }
    results_[&neighbour].push_back(std::move(result));
  }

  void fill_in_result(const Neighbour& neighbour, NeighbourHarm harm, Finding& result) const {
    result.result = Result::kPassed;
    result.sentence = "Its settings allow for our volume.";
    if (!harm.harms) return;
    for (const AffectedPod& affected : inputs_.affected_pods) {
      if (affected.changes.volume && harm.harms(affected)) result.workloads.insert(affected.name());
    }
    result.result = result.workloads.empty() ? neighbour.with_no_workload : neighbour.result;
    result.sentence = "No workload that was checked would be harmed.";
    if (result.result == Result::kPassed) return;
    result.sentence = neighbour.harm;
    if (result.workloads.empty())
      result.sentence +=
          " No workload that was checked would newly cause this, but a later one may.";
    result.cure = std::move(harm.cure);
  }

  const CheckInputs& inputs_;
  /// In the order of `known_neighbours`.
  std::map<const Neighbour*, std::vector<Finding>> results_;
};

}  // namespace

std::vector<Finding> check_neighbours(const CheckInputs& inputs) {
  return NeighbourCheck(inputs).run();
}

}  // namespace shm_injector::check
