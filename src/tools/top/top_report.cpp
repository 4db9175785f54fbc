#include "tools/top/top_report.h"

#include <algorithm>
#include <format>
#include <functional>
#include <map>
#include <tuple>
#include <utility>

#include "cluster/live_cluster.h"
#include "cluster/object_readers.h"
#include "cluster/pages.h"
#include "cluster/release.h"
#include "shm_injector/selection.h"
#include "tools/top/sources.h"
#include "tools/top/suggestion.h"
#include "tools/top/targets.h"

namespace shm_injector::top {
namespace {

/// The webhook's rules for each namespace. Most runs never need them, so they are read on demand.
class Standings {
 public:
  explicit Standings(const Query& query) : query_(query) {}

  const cluster::Standing& in(const std::string& namespace_name) {
    if (const auto known = known_.find(namespace_name); known != known_.end()) return known->second;
    if (known_.empty()) read(namespace_name);
    return known_[namespace_name] = cluster::standing_of(installation_, namespace_name);
  }

 private:
  void read(const std::string& namespace_name) {
    installation_ = cluster::read_installation(query_.kubectl, namespace_name);
    if (!query_.all_namespaces) return;
    if (const auto list = query_.kubectl.attempt({"get", "--raw=/api/v1/namespaces"})) {
      cluster::for_each_in_page(*list,
                                [&](JsonView item) { installation_.add("Namespace", item); });
    }
  }

  const Query& query_;
  cluster::Snapshot installation_;
  std::map<std::string, cluster::Standing> known_;
};

void for_each_unfinished_pod(const Query& query, const std::function<void(JsonView)>& take) {
  const std::string unfinished = "status.phase!=Succeeded,status.phase!=Failed";
  const auto list = [&](const std::vector<std::string>& arguments) {
    return query.kubectl.require(arguments, "list pods");
  };
  if (!query.all_namespaces && query.namespace_name.empty()) {
    // Only kubectl knows which namespace is current.
    cluster::for_each_in_page(list({"get", "pods", "--output=json", "--selector=" + query.selector,
                                    "--field-selector=" + unfinished}),
                              take);
    return;
  }
  const auto within = query.all_namespaces ? "" : "/namespaces/" + url_escape(query.namespace_name);
  cluster::for_each_listed(
      std::format("/api/v1{}/pods?limit=500&fieldSelector={}&labelSelector={}", within,
                  url_escape(unfinished), url_escape(query.selector)),
      [&](const std::string& page) { return list({"get", "--raw=" + page}); }, take);
}

auto place_in_order(const Row& row) {
  const double share =
      row.usage ? static_cast<double>(row.usage->used) / static_cast<double>(row.usage->size) : -1;
  return std::tuple(-share, std::tie(row.namespace_name, row.name, row.volume));
}

}  // namespace

Report measure(const Query& query) {
  Report report;
  std::vector<Target> targets;
  std::vector<Target> without_volume;
  for_each_unfinished_pod(query, [&](JsonView pod) {
    try {
      for (auto& target : targets_in(pod)) {
        (target.row.volume.empty() ? without_volume : targets).push_back(std::move(target));
      }
    } catch (const ShapeError& error) {
      report.caveats.push_back(std::format(
          "Left out pod {}: {}.", cluster::name_in(pod["metadata"]["name"]), error.what()));
    }
  });

  Standings standings(query);
  if (query.exec || !ask_kubelets(query.for_nodes, targets)) {
    if (!query.exec) {
      report.caveats.emplace_back("You may not ask the kubelets, so df was run in each pod.");
    }
    for (auto& target : without_volume) {
      const Rules rules = standings.in(target.row.namespace_name).rules.at(Level::kAuto);
      if (is_ml(target.workload, rules)) targets.push_back(std::move(target));
    }
    run_df(query.for_nodes, targets);
  }

  for (auto& target : targets) {
    if (target.row.usage && target.row.usage->percent() >= kNearlyFullPercent) {
      suggest_size(target, standings.in(target.row.namespace_name));
    }
    report.rows.push_back(std::move(target.row));
  }
  std::ranges::sort(report.rows, {}, place_in_order);
  return report;
}

}  // namespace shm_injector::top
