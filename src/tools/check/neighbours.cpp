#include "tools/check/neighbours.h"

#include <algorithm>
#include <format>
#include <stdexcept>
#include <utility>

#include "cluster/object_readers.h"
#include "cluster/pages.h"
#include "shm_injector/text.h"

namespace shm_injector::check {
namespace {

/// Lists each source once, and shows its objects to every neighbour that has it.
class NeighbourCheck {
 public:
  explicit NeighbourCheck(const Survey& survey) : survey_(survey) {}

  std::vector<Result> run() && {
    std::map<Source, std::vector<const Neighbour*>> by_source;
    for (const Neighbour& neighbour : known_neighbours()) {
      if (!neighbour.needs_group.empty() && !survey_.api_groups.contains(neighbour.needs_group))
        continue;
      for (const Source& source : neighbour.sources) by_source[source].push_back(&neighbour);
    }
    for (const auto& [source, neighbours] : by_source) {
      const auto listed = list(source, [&](JsonView object) {
        for (const Neighbour* neighbour : neighbours) show(*neighbour, {survey_, source, object});
      });
      if (listed) continue;
      for (const Neighbour* neighbour : neighbours)
        results_[neighbour].push_back(line_of(*neighbour).unchecked(listed.error()));
    }
    std::vector<Result> all;
    for (auto& [neighbour, results] : results_) all.append_range(std::move(results));
    return all;
  }

 private:
  static Result line_of(const Neighbour& neighbour) {
    return {.check = std::string(neighbour.code), .title = std::string(neighbour.title)};
  }

  /// Anyone may read this, so a user with few rights still learns that a neighbour is absent.
  std::expected<bool, std::string> serves(const Source& source, const std::string& version) const {
    const auto path = std::format("--raw=/apis/{}/{}", source.group, url_escape(version));
    return survey_.options.kubectl.attempt({"get", path}).and_then([&](const std::string& text) {
      JsonParser parser;
      return parser.parse(text).transform([&](JsonView list) {
        bool found = false;
        list["resources"].for_each_item(
            [&](JsonView resource) { found |= resource["name"].string() == source.resource; });
        return found;
      });
    });
  }

  std::expected<void, std::string> list(const Source& source,
                                        const std::function<void(JsonView)>& take) const {
    auto listed = cluster::list_each(
        survey_.options.kubectl,
        std::format("/apis/{}/{}/{}", source.group, source.version, source.resource), take);
    const auto versions = survey_.api_groups.find(source.group);
    if (listed || versions == survey_.api_groups.end()) return listed;
    std::expected<void, std::string> otherwise;
    for (const auto& version : versions->second) {
      const auto is_served = serves(source, version);
      if (!is_served || (*is_served && version == source.version)) return listed;
      if (!*is_served) continue;
      otherwise = std::unexpected(std::format("The cluster has {}.{} as {}, and only {} is known",
                                              source.resource, source.group, printable(version),
                                              source.version));
    }
    return otherwise;
  }

  void show(const Neighbour& neighbour, const Sighting& sighting) {
    Result result = line_of(neighbour);
    result.title += std::format(" ({}/{})", sighting.source.resource,
                                cluster::name_in(sighting.object["metadata"]["name"]));
    try {
      auto exposure = neighbour.look(sighting);
      if (!exposure) return;
      weigh(neighbour, *std::move(exposure), result);
    } catch (const std::runtime_error& error) {
      result = result.unchecked(std::format("Its settings cannot be read: {}", error.what()));
    }
    results_[&neighbour].push_back(std::move(result));
  }

  void weigh(const Neighbour& neighbour, Exposure exposure, Result& result) const {
    result.detail = "Its settings allow for our volume.";
    if (!exposure.harms) return;
    for (const Subject& subject : survey_.subjects) {
      if (subject.changes.volume && exposure.harms(subject))
        result.workloads.insert(subject.name());
    }
    result.verdict = result.workloads.empty() ? neighbour.with_no_workload : neighbour.verdict;
    result.detail = "No workload that was checked would be harmed.";
    if (result.verdict == Verdict::kPassed) return;
    result.detail = neighbour.harm;
    if (result.workloads.empty())
      result.detail += " No workload that was checked would newly cause this, but a later one may.";
    result.cure = std::move(exposure.cure);
  }

  const Survey& survey_;
  std::map<const Neighbour*, std::vector<Result>> results_;  ///< In the order of the entries.
};

}  // namespace

std::vector<Result> check_neighbours(const Survey& survey) { return NeighbourCheck(survey).run(); }

}  // namespace shm_injector::check
