#include <algorithm>
#include <format>
#include <ranges>
#include <stdexcept>
#include <utility>

#include "cluster/object_readers.h"
#include "formats/yaml/yaml_reader.h"
#include "shm_injector/text.h"
#include "tools/check/neighbours.h"

namespace shm_injector::check {
namespace {

constexpr Source kClusterPolicies{"nvidia.com", "v1", "clusterpolicies"};
constexpr Source kDrivers{"nvidia.com", "v1alpha1", "nvidiadrivers"};
constexpr Source kNicPolicies{"mellanox.com", "v1alpha1", "nicclusterpolicies"};
constexpr Source kNicNodePolicies{"mellanox.com", "v1alpha1", "nicnodepolicies"};
constexpr Source kDeployments{"apps", "v1", "deployments"};
constexpr Source kCronJobs{"batch", "v1", "cronjobs"};

bool flag_or(JsonView value, bool if_absent) {
  return value.present() ? value.boolean() : if_absent;
}

/// As Go's strconv.ParseBool reads it.
bool says_true(std::string_view text) {
  return text == "1" || reads_as(text, "t") || reads_as(text, "true");
}

/// The command that sets the field at a JSON pointer, whether or not its parents exist.
std::string patch_command(const NeighbourObject& neighbour, const std::string& pointer,
                          Json value) {
  Json patch;
  patch[Json::json_pointer(pointer)] = std::move(value);
  return std::format(
      "{} patch {} --type=merge -p {}", neighbour.inputs.connection.kubectl().shell_prefix(),
      shell_word(std::format("{}.{}/{}", neighbour.source.resource, neighbour.source.group,
                             cluster::name_in(neighbour.object["metadata"]["name"]))),
      shell_word(one_line(patch)));
}

/// A drain skips a DaemonSet's pods, and a pod that has its own emptyDir stops a drain already.
bool would_stop_a_drain(const AffectedPod& affected) {
  return affected.pod.owner.kind != "DaemonSet" &&
         std::ranges::all_of(affected.pod.workload.volumes, [](const Volume& volume) {
           return volume.kind == VolumeKind::kOther;
         });
}

bool would_stop_gpu_eviction(const AffectedPod& affected) {
  const auto has_gpu = [](const Container& container) {
    return container.device_claims > 0 ||
           std::ranges::any_of(
               std::views::keys(container.extended_resources), [](const auto& name) {
                 return name.starts_with("nvidia.com/gpu") || name.starts_with("nvidia.com/mig-");
               });
  };
  return would_stop_a_drain(affected) &&
         std::ranges::any_of(affected.pod.workload.containers, has_gpu);
}

/// Where a ClusterPolicy or an NVIDIADriver has the driver's settings.
std::string driver_pointer(const NeighbourObject& neighbour) {
  return neighbour.source == kClusterPolicies ? "/spec/driver" : "/spec";
}

JsonView driver_in(const NeighbourObject& neighbour) {
  return neighbour.source == kClusterPolicies ? neighbour.object["spec"]["driver"]
                                              : neighbour.object["spec"];
}

constexpr std::string_view kUpgradeState = "nvidia.com/gpu-driver-upgrade-state";

bool may_have_node_with(const NeighbourObject& neighbour, const std::string& label) try {
  const cluster::Collection nodes{"nodes", "", "labelSelector=" + cluster::url_escape(label)};
  bool found = false;
  neighbour.inputs.connection.api().list(nodes.path(), [&](JsonView /*node*/) { found = true; });
  return found;
} catch (const cluster::ApiError&) {
  return true;
}

/// The operator never retries a node on which an upgrade has failed, even with new settings.
advice::Step with_retry_of_stuck_nodes(const NeighbourObject& neighbour, advice::Step cure) {
  const auto failed = std::format("{}=upgrade-failed", kUpgradeState);
  if (!may_have_node_with(neighbour, failed)) return cure;
  cure.text +=
      " Either way, then run the last command, which retries each node on which an upgrade has "
      "failed, and so evicts its GPU pods.";
  cure.commands.push_back(std::format("{} label nodes --overwrite -l {} {}=upgrade-required",
                                      neighbour.inputs.connection.kubectl().shell_prefix(), failed,
                                      kUpgradeState));
  return cure;
}

/// Returns nullopt if the operator leaves this driver's upgrades to the driver manager.
std::optional<NeighbourHarm> judge_upgrade_policy(const NeighbourObject& neighbour) {
  const auto policy = driver_in(neighbour)["upgradePolicy"];
  if (!flag_or(policy["autoUpgrade"], neighbour.source == kDrivers) ||
      neighbour.object["spec"]["sandboxWorkloads"]["enabled"].boolean()) {
    return std::nullopt;
  }
  if (policy["podDeletion"]["deleteEmptyDir"].boolean() ||
      (policy["drain"]["enable"].boolean() && policy["drain"]["deleteEmptyDir"].boolean())) {
    return NeighbourHarm{};
  }
  advice::Step cure{
      "Let the operator evict pods with emptyDir volumes, which includes those on disk. Set the "
      "value in its chart if Helm made this object, and otherwise patch the object.",
      {"driver.upgradePolicy.gpuPodDeletion.deleteEmptyDir=true"},
      {patch_command(neighbour,
                     driver_pointer(neighbour) + "/upgradePolicy/podDeletion/deleteEmptyDir",
                     true)}};
  return NeighbourHarm{would_stop_gpu_eviction,
                       with_retry_of_stuck_nodes(neighbour, std::move(cure))};
}

bool manages_a_driver(const NeighbourObject& neighbour) {
  return flag_or(driver_in(neighbour)["enabled"], true) &&
         !driver_in(neighbour)["useNvidiaDriverCRD"].boolean();
}

std::optional<NeighbourHarm> look_at_gpu_upgrades(const NeighbourObject& neighbour) {
  if (!manages_a_driver(neighbour)) return std::nullopt;
  // From version 26.7 of the operator, an NVIDIADriver always has the field "default". In older
  // versions, the ClusterPolicy's upgrade policy applies.
  if (neighbour.source == kClusterPolicies || neighbour.object["spec"]["default"].present())
    return judge_upgrade_policy(neighbour);
  std::optional<NeighbourHarm> harm;
  neighbour.inputs.connection.api().list(
      kClusterPolicies.collection().path(), [&](JsonView policy) {
        harm = judge_upgrade_policy({neighbour.inputs, kClusterPolicies, policy});
      });
  return harm;
}

std::optional<NeighbourHarm> look_at_driver_manager(const NeighbourObject& neighbour) {
  constexpr std::string_view kDeletes = "DRAIN_DELETE_EMPTYDIR_DATA";
  if (!manages_a_driver(neighbour) || look_at_gpu_upgrades(neighbour)) return std::nullopt;
  std::map<std::string, bool, std::less<>> is_on = {{"ENABLE_GPU_POD_EVICTION", true}};
  Json cured = Json::array();
  driver_in(neighbour)["manager"]["env"].for_each_item([&](JsonView variable) {
    const auto name = variable["name"].scalar_text();
    is_on[name] = says_true(variable["value"].scalar_text());
    if (name != kDeletes) cured.push_back(Json::parse(variable.json()));
  });
  if (is_on[std::string(kDeletes)] ||
      (!is_on["ENABLE_GPU_POD_EVICTION"] && !is_on["ENABLE_AUTO_DRAIN"])) {
    return NeighbourHarm{};
  }
  cured.push_back({{"name", kDeletes}, {"value", "true"}});
  return NeighbourHarm{
      would_stop_gpu_eviction,
      {"Let the driver manager evict pods with emptyDir volumes. Set the value in the operator's "
       "chart if Helm made this object, and otherwise patch the object. Either changes the "
       "driver's pods, so choose the moment.",
       {"driver.manager.env=" + one_line(cured)},
       {patch_command(neighbour, driver_pointer(neighbour) + "/manager/env", cured)}}};
}

std::optional<NeighbourHarm> look_at_network_upgrades(const NeighbourObject& neighbour) {
  const auto policy = neighbour.object["spec"]["ofedDriver"]["upgradePolicy"];
  // Draining is on by default only if the object has a `drain` field.
  if (!policy["autoUpgrade"].boolean() ||
      !flag_or(policy["drain"]["enable"], policy["drain"].present()) ||
      policy["drain"]["deleteEmptyDir"].boolean()) {
    return NeighbourHarm{};
  }
  const auto text = policy["drain"]["podSelector"].string();
  const auto is_drained = [selector = text.contains('(') ? LabelSelector{} : parse_selector(text)](
                              const AffectedPod& affected) {
    return would_stop_a_drain(affected) && selector.matches(affected.pod.workload.labels);
  };
  return NeighbourHarm{
      is_drained,
      {"Let the operator drain pods with emptyDir volumes.",
       {},
       {patch_command(neighbour, "/spec/ofedDriver/upgradePolicy/drain/deleteEmptyDir", true)}}};
}

JsonView pod_spec_in(const NeighbourObject& neighbour) {
  const auto spec = neighbour.object["spec"];
  return (neighbour.source == kCronJobs ? spec["jobTemplate"]["spec"] : spec)["template"]["spec"];
}

/// The container whose image has this name, in any registry and at any version.
JsonView container_running(const NeighbourObject& neighbour, std::string_view program) {
  JsonView found;
  pod_spec_in(neighbour)["containers"].for_each_item([&](JsonView container) {
    auto name = container["image"].string();
    name.remove_prefix(name.rfind('/') + 1);
    name = name.substr(0, name.find_first_of(":@"));
    if (name == program || glob_matches(std::format("{}-rhel?*", program), name)) found = container;
  });
  return found;
}

/// Changes a descheduler policy, v1alpha1 or v1alpha2, so that it evicts pods with local storage.
void allow_local_storage(Json& policy) {
  const auto version = policy.value("apiVersion", "");
  if (version == "descheduler/v1alpha1") {
    policy["evictLocalStoragePods"] = true;
    return;
  }
  if (version != "descheduler/v1alpha2")
    throw std::runtime_error(std::format("the version '{}' is not known", printable(version)));
  for (Json& profile : policy.at("profiles")) {
    Json& plugins = profile["pluginConfig"];
    const auto is_evictor = [](const Json& each) {
      return each.value("name", "") == "DefaultEvictor";
    };
    if (std::ranges::none_of(plugins, is_evictor)) plugins.push_back({{"name", "DefaultEvictor"}});
    Json& arguments = (*std::ranges::find_if(plugins, is_evictor))["args"];
    if (!arguments.contains("podProtections")) {
      arguments["evictLocalStoragePods"] = true;
    } else if (Json& off = arguments["podProtections"]["defaultDisabled"];
               !std::ranges::contains(off, Json("PodsWithLocalStorage"))) {
      off.push_back("PodsWithLocalStorage");
    }
  }
}

std::optional<NeighbourHarm> look_at_descheduler(const NeighbourObject& neighbour) try {
  if (!container_running(neighbour, "descheduler").present()) return std::nullopt;
  const Kubectl& kubectl = neighbour.inputs.connection.kubectl();
  const auto within = cluster::namespace_in(neighbour.object["metadata"]);
  std::string name;
  pod_spec_in(neighbour)["volumes"].for_each_item([&](JsonView volume) {
    if (name.empty()) name = cluster::name_in(volume["configMap"]["name"]);
  });
  if (name.empty()) throw std::runtime_error("it mounts no ConfigMap");
  const auto map = neighbour.inputs.connection.api().get(
      cluster::Collection{"configmaps", within}.path_of(name));
  const std::string text = map.at("data").at("policy.yaml");
  const auto file = yaml::read_file(text);
  if (!file || file->documents.empty()) throw std::runtime_error("its policy is not YAML");
  const Json policy = Json::parse(yaml::to_json(file->documents.front()));
  Json cured = policy;
  allow_local_storage(cured);
  if (cured == policy) return NeighbourHarm{};

  const char* key = cured.contains("profiles") ? "profiles" : "evictLocalStoragePods";
  return NeighbourHarm{
      would_stop_a_drain,
      {"Let it evict pods with local storage. Set the value in its chart if Helm made the policy, "
       "and otherwise patch the policy and restart the descheduler.",
       {std::format("deschedulerPolicy.{}={}", key, one_line(cured[key]))},
       {std::format("{} -n {} patch configmap {} -p {}", kubectl.shell_prefix(), shell_word(within),
                    shell_word(name),
                    shell_word(one_line({{"data", {{"policy.yaml", one_line(cured)}}}})))}}};
} catch (const Json::exception&) {
  throw std::runtime_error("its ConfigMap has no policy.yaml of a known shape");
}

std::optional<NeighbourHarm> look_at_autoscaler(const NeighbourObject& neighbour) {
  const auto image = container_running(neighbour, "cluster-autoscaler")["image"].string();
  if (image.empty()) return std::nullopt;
  if (!glob_matches("*:v1.??.*", image)) throw std::runtime_error("its image has no version");
  if (image.substr(image.rfind(":v1.")) >= ":v1.27") return NeighbourHarm{};
  return NeighbourHarm{would_stop_a_drain, {"Upgrade it to 1.27 or later."}};
}

}  // namespace

const std::vector<Neighbour>& known_neighbours() {
  static const std::vector<Neighbour> neighbours = {
      {.code = "gpu-operator",
       .title = "NVIDIA GPU Operator",
       .with_no_workload = Result::kWarning,
       .harm = "The operator will not evict a GPU pod that has our volume. The next driver upgrade "
               "would stop on the first node with one, and hold up all the others.",
       .sources = {kClusterPolicies, kDrivers},
       .look = look_at_gpu_upgrades},
      {.code = "gpu-driver-manager",
       .title = "NVIDIA GPU Operator without autoUpgrade",
       .with_no_workload = Result::kWarning,
       .harm = "The driver manager will not evict a GPU pod that has our volume. At the next "
               "driver upgrade, the driver's pod would loop in its init container.",
       .sources = {kClusterPolicies, kDrivers},
       .look = look_at_driver_manager},
      {.code = "network-operator",
       .title = "NVIDIA Network Operator",
       .with_no_workload = Result::kWarning,
       .harm = "The operator cannot drain a node on which a pod has our volume, so the next driver "
               "upgrade would stop there.",
       .sources = {kNicPolicies, kNicNodePolicies},
       .look = look_at_network_upgrades},
      {.code = "descheduler",
       .title = "descheduler",
       .result = Result::kWarning,
       .harm = "It would stop evicting these pods, since it takes our volume for local storage.",
       .sources = {kDeployments, kCronJobs},
       .look = look_at_descheduler},
      {.code = "cluster-autoscaler",
       .title = "cluster-autoscaler",
       .result = Result::kWarning,
       .harm = "It would not scale down a node with one of these pods, since this version takes "
               "our volume for local storage.",
       .sources = {kDeployments},
       .look = look_at_autoscaler},
  };
  return neighbours;
}

}  // namespace shm_injector::check
