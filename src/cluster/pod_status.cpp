#include <algorithm>
#include <array>
#include <chrono>
#include <ranges>

#include "cluster/object_readers.h"
#include "shm_injector/text.h"

namespace shm_injector::cluster {
namespace {

/// Whether the runtime's own process ran out of memory while it set the container up. The message
/// depends on the step that it had reached.
bool start_ran_out_of_memory(JsonView state) {
  constexpr std::array<std::string_view, 3> kReasons = {"StartError", "RunContainerError",
                                                        "CreateContainerError"};
  // Go joins nested errors with ":". Each pattern must match a whole part, so that a path or an
  // argument in the message cannot match by chance.
  static const std::vector<std::string> causes = {"*init was OOM-killed*",
                                                  "* (possibly OOM-killed)",
                                                  "unable to set memory limit to *",
                                                  "cannot allocate memory",
                                                  "killed",
                                                  "broken pipe",
                                                  "connection reset by peer",
                                                  "EOF",
                                                  "unexpected EOF"};
  if (!std::ranges::contains(kReasons, state["reason"].string())) return false;
  return std::ranges::any_of(std::views::split(state["message"].string(), ':'), [](auto link) {
    return any_glob_matches(causes, trimmed(std::string_view(link)));
  });
}

/// On cgroup v1, a container whose child was OOM-killed may exit with 137 (SIGKILL) but without the
/// reason OOMKilled. That counts as an OOM kill if the kubelet had no cause to send the signal.
bool seems_an_oom_kill(JsonView end, JsonView pod, std::string_view name) {
  if (glob_matches("*init was OOM-killed*", end["message"].string())) return true;
  if (end["reason"].string() != "Error" || end["exitCode"].scalar_text() != "137" ||
      pod["status"]["reason"].present() || pod["metadata"]["deletionTimestamp"].present()) {
    return false;
  }
  bool only_kernel_kills = false;
  pod["spec"]["containers"].for_each_item([&](JsonView container) {
    only_kernel_kills |= container["name"].scalar_text() == name &&
                         !container["livenessProbe"].present() &&
                         !container["startupProbe"].present();
  });
  return only_kernel_kills;
}

bool has_settled(JsonView state) {
  const auto start = time_in(state["running"]["startedAt"]);
  return start && std::chrono::system_clock::now() - *start >= kTimeToSettle;
}

/// Detects a crash loop even while the container is running, between two crashes.
bool is_between_crashes(JsonView status) {
  const auto last = status["lastState"]["terminated"];
  const auto last_start = time_in(last["startedAt"]);
  const auto last_end = time_in(last["finishedAt"]);
  return parse_quantity(status["restartCount"].scalar_text()) >= 2 && last_start && last_end &&
         *last_end - *last_start < kTimeToSettle && !has_settled(status["state"]);
}

}  // namespace

Health read_health(JsonView pod) {
  const auto exited_badly = [](JsonView state) {
    const auto code = state["terminated"]["exitCode"];
    return code.present() && code.json() != "0";
  };
  bool crashed = false;
  pod["status"]["containerStatuses"].for_each_item([&](JsonView status) {
    crashed |= exited_badly(status["state"]) ||
               status["state"]["waiting"]["reason"].string() == "CrashLoopBackOff";
  });
  // The pod's status has a reason if the kubelet itself ended the pod, as in an eviction.
  if (!crashed || pod["status"]["reason"].present()) return Health::kFine;
  if (pod["status"]["phase"].string() == "Failed") return Health::kFailed;
  return pod["spec"]["restartPolicy"].string() == "Never" ? Health::kFine : Health::kCrashLooping;
}

History read_history(JsonView pod, JsonView status) {
  const auto state = status["state"];
  const auto before = status["lastState"]["terminated"];
  const auto last = state["terminated"].present() ? state["terminated"] : before;
  const bool is_running = state["running"].present();
  const bool is_settled = has_settled(state);
  History history{.has_restarted = before.present()};
  for (const auto end : {last, before}) {
    const bool is_named = end["reason"].string() == "OOMKilled";
    // An OOM kill is not guessed at for a container that has run well since.
    history.was_oom_killed |=
        is_named || (!is_settled && seems_an_oom_kill(end, pod, status["name"].string()));
    if (is_named && history.killed_at.empty()) history.killed_at = name_in(end["finishedAt"]);
    history.got_sigbus |= end["exitCode"].scalar_text() == "135";
  }
  if (!history.has_restarted) return history;
  history.keeps_restarting =
      last["exitCode"].scalar_text() != "0" && (!is_running || is_between_crashes(status));
  history.starved_at_start =
      !is_running && (start_ran_out_of_memory(last) || start_ran_out_of_memory(state["waiting"]));
  return history;
}

}  // namespace shm_injector::cluster
