#include <algorithm>
#include <atomic>
#include <format>
#include <map>
#include <ranges>
#include <stdexcept>
#include <string>

#include "cluster/connection.h"
#include "cluster/kubelet_summary.h"
#include "formats/df.h"
#include "shm_injector/keys.h"
#include "shm_injector/text.h"
#include "support/parallel.h"
#include "support/progress.h"
#include "tools/top/targets.h"

namespace shm_injector::top {
namespace {

/// Each `df` takes a kubectl process of about 50 MiB.
constexpr std::size_t kCallsAtOnce = 16;
constexpr std::string_view kNotScheduled = "The pod is not on a node yet.";

using Figures = std::expected<std::vector<cluster::VolumeFigure>, std::string>;

Figures read_summary(std::string_view summary, const std::vector<Target*>& targets) try {
  cluster::SummaryReader reader([&](std::string_view name) {
    return std::ranges::any_of(targets, [&](auto* target) { return target->volume == name; });
  });
  reader.feed(summary);
  return std::move(reader).finish();
} catch (const std::runtime_error& error) {
  return std::unexpected(std::format("its reply cannot be read: {}", error.what()));
}

void take_figure(Target& target, const Figures& figures) {
  if (!figures) {
    target.why_unknown =
        std::format("Node {} gave no figures: {}", target.pod.node, figures.error());
    return;
  }
  // Match by UID, since the kubelet may still list an earlier pod of the same name.
  const auto figure = std::ranges::find_if(*figures, [&](const auto& each) {
    return each.uid == target.uid && each.volume == target.volume;
  });
  if (figure == figures->end()) {
    target.why_unknown = target.state.history.keeps_restarting
                             ? "The kubelet has no figure for a pod while its containers are down."
                             : "The kubelet has no figure for the volume. It takes the first one a "
                               "minute or two after a pod starts.";
    return;
  }
  target.usage = figure->usage;
  target.state.take(*figure);
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  // The node's clock may be ahead of ours.
  target.age = figure->measured.transform([&](auto time) { return now - std::min(time, now); });
}

void run_df_in(const Kubectl& kubectl, Target& target) {
  target.source = "exec";
  target.why_unknown =
      target.pod.node.empty() ? kNotScheduled : "No container that mounts it is running.";
  for (const auto& container : target.containers) {
    const auto output = kubectl.exec(target.pod.namespace_name, target.pod.name, container,
                                     {"df", "-Pk", std::string(keys::kShmPath)});
    if (output) {
      target.usage = read_df(*output);
      target.why_unknown = target.usage ? "" : "df printed no figures: " + in_quotes(*output);
      if (!target.usage) return;
      target.age = std::chrono::seconds(0);
      target.state.size = target.usage->size;
      target.state.used = target.usage->used;
      return;
    }
    // Another container sees the same files, and its image may have the program.
    const bool has_no_df = output.error().lacks_program;
    target.why_unknown =
        has_no_df ? "The image has no df." : "Could not run df: " + output.error().cause;
    if (!has_no_df) return;
  }
}

}  // namespace

bool ask_kubelets(const cluster::ApiAccess& access, std::vector<Target>& targets) {
  std::map<std::string, std::vector<Target*>> by_node;
  for (auto& target : targets) {
    if (target.pod.node.empty()) {
      target.why_unknown = kNotScheduled;
    } else {
      by_node[target.pod.node].push_back(&target);
    }
  }
  const auto nodes = std::ranges::to<std::vector>(std::views::keys(by_node));
  const Progress progress("Nodes asked");
  std::atomic<std::size_t> asked = 0;
  std::atomic<bool> forbidden = false;
  for_each_in_parallel(nodes, kCallsAtOnce, [&](const std::string& node) {
    if (forbidden) return;
    const auto& on_node = by_node.at(node);
    Figures figures;
    try {
      const auto path = std::format("{}/proxy{}", cluster::Collection{"nodes"}.path_of(node),
                                    cluster::kSummaryPath);
      figures = read_summary(cluster::ApiClient(access).get_text(path), on_node);
    } catch (const cluster::ApiError& error) {
      if (error.is_forbidden()) forbidden = true;
      figures = std::unexpected(error.cause());
    }
    for (Target* target : on_node) take_figure(*target, figures);
    progress.show(++asked);
  });
  return !forbidden;
}

void run_df(const Kubectl& kubectl, std::vector<Target>& targets) {
  const Progress progress("Pods asked");
  std::atomic<std::size_t> asked = 0;
  for_each_in_parallel(targets, kCallsAtOnce, [&](Target& target) {
    if (!target.usage) run_df_in(kubectl, target);
    progress.show(++asked);
  });
}

}  // namespace shm_injector::top
