#include "cluster/object_readers.h"

#include <algorithm>
#include <format>
#include <sstream>
#include <utility>

#include "shm_injector/keys.h"
#include "shm_injector/text.h"

namespace shm_injector::cluster {
namespace {

LabelSelector read_label_selector(JsonView source) {
  LabelSelector selector;
  source["matchLabels"].for_each_field([&](std::string_view key, JsonView value) {
    selector.requirements.push_back(
        {std::string(key), LabelRequirement::Operator::kIn, {value.scalar_text()}});
  });
  source["matchExpressions"].for_each_item([&](JsonView expression) {
    const auto op = parse_operator(expression["operator"].string());
    if (!op) expression["operator"].fail("is not In, NotIn, Exists or DoesNotExist");
    auto& values = selector.requirements.emplace_back(expression["key"].scalar_text(), *op).values;
    expression["values"].for_each_item(
        [&](JsonView each) { values.push_back(each.scalar_text()); });
  });
  return selector;
}

/// The name that the chart gives to the webhook entry for Pods at this level.
std::string pod_entry_name(Level level) {
  return std::format("{}pods.shm-injector.io",
                     level == Level::kTrue ? "" : std::string(level_name(level)) + '.');
}

std::size_t count_fields(JsonView fields) {
  std::size_t count = 0;
  fields.for_each_field([&](std::string_view key, JsonView inner) {
    if (key != ".") count += std::max<std::size_t>(count_fields(inner), 1);
  });
  return count;
}

std::string find_restart_obstacle(JsonView holder) {
  std::string obstacle;
  if (holder["spec"]["paused"].boolean()) obstacle = "its rollouts are paused";
  if (holder["spec"]["updateStrategy"]["type"].string() == "OnDelete") {
    obstacle = "its update strategy is OnDelete";
  }
  const auto partition = holder["spec"]["updateStrategy"]["rollingUpdate"]["partition"];
  if (partition.present() && partition.scalar_text() != "0") {
    obstacle = "its update strategy has a partition, below which no pod is replaced";
  }
  holder["metadata"]["ownerReferences"].for_each_item([&](JsonView owner) {
    obstacle = std::format("it belongs to {} {}, whose controller may undo a change",
                           name_in(owner["kind"]), name_in(owner["name"]));
  });
  return obstacle;
}

std::optional<Bytes> memory_in(JsonView resources) {
  const auto memory = parse_quantity(resources["memory"].scalar_text());
  return memory > 0 ? memory : std::nullopt;
}

Rollout read_rollout(JsonView holder) {
  Rollout rollout{.obstacle = find_restart_obstacle(holder)};
  for (const char* list : {"initContainers", "containers"}) {
    holder["spec"]["template"]["spec"][list].for_each_item([&](JsonView container) {
      rollout.containers.emplace(container["name"].string(),
                                 memory_in(container["resources"]["limits"]));
    });
  }
  return rollout;
}

bool has_key(JsonView metadata, std::string_view key) {
  return metadata["labels"][key].present() || metadata["annotations"][key].present();
}

}  // namespace

std::string name_in(JsonView value) {
  auto name = printable(value.scalar_text(), kMaxNameBytes);
  // No valid name starts with "-", and a command that we suggest would take it for a flag.
  return name.starts_with('-') ? name.replace(0, 1, "\\x2d") : name;
}

std::string namespace_in(JsonView metadata) {
  return metadata["namespace"].present() ? name_in(metadata["namespace"]) : "default";
}

Namespace read_namespace(JsonView metadata) {
  // The API server adds this label, but a file that someone wrote may lack it.
  Namespace result{.labels = {{"kubernetes.io/metadata.name", name_in(metadata["name"])}}};
  metadata["labels"].for_each_field([&](std::string_view key, JsonView value) {
    result.labels.emplace(key, value.scalar_text());
  });
  metadata["annotations"].for_each_field([&](std::string_view key, JsonView value) {
    if (key.starts_with("shm")) result.annotations.emplace(key, value.scalar_text());
  });
  metadata["managedFields"].for_each_item([&](JsonView entry) {
    entry["fieldsV1"]["f:metadata"]["f:labels"].for_each_field([&](std::string_view key, JsonView) {
      if (!key.starts_with("f:")) return;
      const auto time = name_in(entry["time"]);
      auto& earliest = result.labelled_by[std::string(key.substr(2))];
      if (earliest.latest.empty() || time < earliest.latest) {
        earliest = {time, count_fields(entry["fieldsV1"]) == 1};
      }
    });
  });
  return result;
}

std::optional<std::chrono::sys_seconds> time_in(JsonView value) {
  std::istringstream stream{value.scalar_text()};
  std::chrono::sys_seconds time;
  if (stream >> std::chrono::parse("%FT%TZ", time)) return time;
  return std::nullopt;
}

LimitRange read_limit_range(JsonView object) {
  LimitRange range{.name = name_in(object["metadata"]["name"])};
  object["spec"]["limits"].for_each_item([&](JsonView item) {
    const auto type = item["type"].string();
    if (type != "Container" && type != "Pod") return;
    auto& max = type == "Pod" ? range.pod_max : range.container_max;
    if (const auto memory = memory_in(item["max"])) max = std::min(*memory, max.value_or(*memory));
    if (type == "Container" && !range.default_limit)
      range.default_limit = memory_in(item["default"]);
    range.bounds_ratio |= item["maxLimitRequestRatio"]["memory"].present();
  });
  return range;
}

std::optional<Registration> read_registration(JsonView object) {
  const auto metadata = object["metadata"];
  Registration registration{.name = name_in(metadata["name"]),
                            .created = name_in(metadata["creationTimestamp"])};
  for (const Level level : kLevels) {
    object["webhooks"].for_each_item([&](JsonView source) {
      if (source["name"].string() != pod_entry_name(level)) return;
      registration.service_namespace = name_in(source["clientConfig"]["service"]["namespace"]);
      registration.service_name = name_in(source["clientConfig"]["service"]["name"]);
      WebhookEntry& entry =
          registration.entries.emplace_back(level, read_label_selector(source["namespaceSelector"]),
                                            read_label_selector(source["objectSelector"]));
      source["matchConditions"].for_each_item([&](JsonView) { entry.has_match_conditions = true; });
      entry.has_ca_bundle = !source["clientConfig"]["caBundle"].scalar_text().empty();
      if (const auto seconds = parse_quantity(source["timeoutSeconds"].scalar_text()))
        entry.timeout = std::chrono::seconds(*seconds);
    });
  }
  if (registration.entries.empty()) return std::nullopt;
  return registration;
}

void read_template_holder(const TemplateHolder& type, JsonView object, Snapshot& snapshot) {
  const auto metadata = object["metadata"];
  const Owner holder{std::string(type.kind), name_in(metadata["name"]), std::string(type.group)};
  if (type.kind != "CronJob")
    snapshot.rollouts[{namespace_in(metadata), holder}] = read_rollout(object);
  // An operator or a CronJob made this object, so the user cannot move a key within it.
  if (metadata["ownerReferences"].present()) return;
  const auto job = type.kind == "CronJob" ? object["spec"]["jobTemplate"] : object;
  for (const auto key : {keys::kWorkload, keys::kSize, keys::kInject}) {
    if ((has_key(metadata, key) || has_key(job["metadata"], key)) &&
        !has_key(job["spec"]["template"]["metadata"], key)) {
      snapshot.stranded_keys.push_back({namespace_in(metadata), holder, std::string(key)});
    }
  }
}

}  // namespace shm_injector::cluster
