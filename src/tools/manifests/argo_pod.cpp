#include "tools/manifests/argo_pod.h"

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

namespace shm_injector {
namespace {

using nlohmann::json;
using yaml::Node;
using yaml::Type;

/// The key that holds the template's main container. Empty if the template runs no user container.
std::string_view main_key(const Node& step) {
  for (const std::string_view key : {"container", "script", "containerSet"}) {
    if (step[key].type == Type::kMap) return key;
  }
  return "";
}

void set_field(Node& map, const char* key, Node value) {
  if (value.type == Type::kNull) return;
  std::erase_if(map.fields, [&](const yaml::Field& field) { return field.key == key; });
  map.fields.push_back({.key = key, .value = std::move(value)});
  map.index_keys();
}

Node with_mounts_of(Node container, const Node& other) {
  Node mounts{.type = Type::kList};
  for (const Node* owner : {&std::as_const(container), &other}) {
    for (const Node& mount : (*owner)["volumeMounts"].items) mounts.items.push_back(mount);
  }
  set_field(container, "volumeMounts", std::move(mounts));
  return container;
}

bool mounts_shm(const Node& container) {
  return std::ranges::any_of(container["volumeMounts"].items, [](const Node& mount) {
    return clean_path(mount["mountPath"].text) == keys::kShmPath;
  });
}

json append_to(const Node& owner, const std::string& pointer, const char* key, json value) {
  const bool is_new = owner[key].items.empty();
  return {{"op", "add"},
          {"path", std::format("{}/{}{}", pointer, key, is_new ? "" : "/-")},
          {"value", is_new ? json::array({std::move(value)}) : std::move(value)}};
}

}  // namespace

bool ArgoPod::is_made_by(const Node& step) { return !main_key(step).empty(); }

ArgoPod::ArgoPod(const Node& step, const Node& workflow)
    : step_(step), workflow_(workflow), spec_{.type = Type::kMap} {
  Node init_containers{.type = Type::kList};
  add_extra_containers("initContainers", init_containers);
  Node containers = main_containers();
  add_extra_containers("sidecars", containers);
  set_field(spec_, "initContainers", std::move(init_containers));
  set_field(spec_, "containers", std::move(containers));
  set_field(spec_, "volumes", volumes());
  set_field(spec_, "restartPolicy", {.type = Type::kString, .text = "Never"});
  for (const Node* source : {&workflow, &step}) {
    for (const char* key : {"nodeSelector", "affinity", "serviceAccountName", "securityContext"}) {
      set_field(spec_, key, (*source)[key]);
    }
    set_field(spec_, "resources", (*source)["podResources"]);
  }
}

const Node& ArgoPod::main() const { return step_[main_key(step_)]; }

Node ArgoPod::main_containers() {
  const auto pointer = std::format("/{}", main_key(step_));
  Node list{.type = Type::kList};
  if (main_key(step_) != "containerSet") {
    list.items.push_back(main());
    set_field(list.items.back(), "name", {.type = Type::kString, .text = "main"});
    origins_.push_back({{&main(), pointer}, {&main(), pointer}});
    return list;
  }
  // Argo gives the pod only the volumes that the set itself mounts.
  for (const Node& container : main()["containers"].items) {
    origins_.push_back({{&container, std::format("{}/containers/{}", pointer, list.items.size())},
                        {&main(), pointer}});
    list.items.push_back(with_mounts_of(container, main()));
  }
  return list;
}

void ArgoPod::add_extra_containers(const char* key, Node& list) {
  std::size_t index = 0;
  for (const Node& container : step_[key].items) {
    const bool mirrors = container["mirrorVolumeMounts"].text == "true";
    list.items.push_back(mirrors ? with_mounts_of(container, main()) : container);
    const auto pointer = std::format("/{}/{}", key, index++);
    origins_.push_back({{&container, pointer}, {mirrors ? nullptr : &container, pointer}});
  }
}

/// The template's own volumes come first. Of the workflow's volumes, the pod has those that it
/// mounts.
Node ArgoPod::volumes() const {
  std::set<std::string_view> wanted;
  for (const char* key : {"initContainers", "containers"}) {
    for (const Node& container : spec_[key].items) {
      for (const Node& mount : container["volumeMounts"].items) wanted.insert(mount["name"].text);
    }
  }
  Node list{.type = Type::kList, .items = step_["volumes"].items};
  for (const Node& volume : list.items) wanted.erase(volume["name"].text);
  for (const Node& volume : workflow_["volumes"].items) {
    if (wanted.erase(volume["name"].text) > 0) list.items.push_back(volume);
  }
  return list;
}

bool ArgoPod::is_whole() const {
  const Node& defaults = workflow_["templateDefaults"];
  const auto may_matter = [](std::string_view text) {
    return text.contains("resources") || text.contains("volume") || text.contains("{{");
  };
  for (const Node* source : {&step_, &workflow_, &defaults}) {
    if (may_matter((*source)["podSpecPatch"].text)) return false;
  }
  const Node& default_main = defaults[main_key(step_)];
  // A mount for the whole set would collide with one that a single container has.
  return default_main.find("resources") == nullptr &&
         default_main.find("volumeMounts") == nullptr && defaults.find("volumes") == nullptr &&
         std::ranges::none_of(main()["containers"].items, mounts_shm);
}

json ArgoPod::patch(const Changes& changes, const std::string& pointer) const {
  json patch = json::array();
  const auto add_volume = [&](const std::string& name, Bytes size) {
    const json empty_dir = {{"medium", "Memory"}, {"sizeLimit", format_quantity(size)}};
    patch.push_back(
        append_to(step_, pointer, "volumes", {{"name", name}, {"emptyDir", empty_dir}}));
  };
  if (changes.volume) add_volume(changes.volume->name, changes.volume->size);
  if (const auto& change = changes.size; change && change->volume < step_["volumes"].items.size()) {
    patch.push_back(
        {{"op", "add"},
         {"path", std::format("{}/volumes/{}/emptyDir/sizeLimit", pointer, change->volume)},
         {"value", format_quantity(change->size)}});
  } else if (change) {
    // Other templates may share the workflow's volume and need another size, so add one to this
    // template.
    add_volume(spec_["volumes"].items.at(change->volume)["name"].text, change->size);
  }
  std::set<const Node*> already_mounted = {nullptr};
  for (const auto& mount : changes.mounts) {
    const auto& [owner, from_template] = origins_.at(mount.container).mounts;
    if (!already_mounted.insert(owner).second) continue;
    patch.push_back(append_to(*owner, pointer + from_template, "volumeMounts",
                              {{"name", mount.volume}, {"mountPath", keys::kShmPath}}));
  }
  for (const auto& [container, name, value] : changes.variables) {
    const auto& [owner, from_template] = origins_.at(container).container;
    patch.push_back(
        append_to(*owner, pointer + from_template, "env", {{"name", name}, {"value", value}}));
  }
  return patch;
}

}  // namespace shm_injector
