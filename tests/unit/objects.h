#pragma once

#include <catch2/catch_test_macros.hpp>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "formats/json/json_patch.h"
#include "formats/json/workload_reader.h"
#include "shm_injector/decision.h"

/// Builds Pods and Notebooks as JSON, and takes them through the reader, `decide` and the patch.
namespace shm_injector::testing {

using nlohmann::json;
using Names = std::vector<std::string>;

inline json merged(json base, const json& extra) {
  if (!extra.is_null()) base.merge_patch(extra);
  return base;
}

/// An empty `limit` is none.
inline json container(const std::string& name, const std::string& limit, const json& extra = {}) {
  json result = {{"name", name}};
  if (!limit.empty()) result["resources"]["limits"]["memory"] = limit;
  return merged(result, extra);
}

inline json requesting(const std::string& resource, const json& amount) {
  return {{"resources", {{"requests", {{resource, amount}}}}}};
}

inline json mounting(const std::string& volume, const std::string& path = "/dev/shm") {
  return {{"volumeMounts", json::array({{{"name", volume}, {"mountPath", path}}})}};
}

inline json memory_volume(const std::string& name, const std::string& size = "") {
  json volume = {{"name", name}, {"emptyDir", {{"medium", "Memory"}}}};
  if (!size.empty()) volume["emptyDir"]["sizeLimit"] = size;
  return volume;
}

/// A Pod with our label, or a Notebook. Each method returns a changed copy.
struct Object {
  WorkloadKind kind = WorkloadKind::kPod;
  json document;

  [[nodiscard]] json::json_pointer spec_pointer() const {
    return json::json_pointer(WorkloadPointers::of(kind).pod_spec);
  }
  [[nodiscard]] json spec() const { return document.at(spec_pointer()); }
  [[nodiscard]] Object with_spec(const json& patch) const {
    Object copy = *this;
    copy.document[spec_pointer()].merge_patch(patch);
    return copy;
  }
  [[nodiscard]] Object containers(const std::vector<json>& list) const {
    return with_spec({{"containers", list}});
  }
  [[nodiscard]] Object volumes(const std::vector<json>& list) const {
    return with_spec({{"volumes", list}});
  }
  /// A null value removes the key.
  [[nodiscard]] Object annotated(std::string_view key, const json& value) const {
    return {kind, merged(document, {{"metadata", {{"annotations", {{key, value}}}}}})};
  }
  [[nodiscard]] Object labelled(std::string_view key, const json& value) const {
    return {kind, merged(document, {{"metadata", {{"labels", {{key, value}}}}}})};
  }
  [[nodiscard]] Object unmarked() const { return labelled(keys::kWorkload, nullptr); }
  [[nodiscard]] std::string annotation(std::string_view key) const {
    return document.at("metadata").value("annotations", json::object()).value(key, "");
  }

  [[nodiscard]] Workload read() const {
    JsonParser parser;
    auto workload = read_object(kind, parser.parse(document.dump()).value());
    if (!workload) FAIL(workload.error());
    return *workload;
  }

  /// "container=volume:size" for each container with a mount at /dev/shm.
  [[nodiscard]] Names shm() const {
    const Workload workload = read();
    Names found;
    for (const auto& each : workload.containers) {
      const Mount* mount = each.shm_mount();
      if (mount == nullptr) continue;
      const Volume* volume = workload.find_volume(mount->volume);
      const auto size = volume != nullptr ? volume->size_limit : std::nullopt;
      found.push_back(each.name + '=' + mount->volume + ':' + (size ? format_quantity(*size) : ""));
    }
    return found;
  }
};

inline Object pod(const std::string& limit = "8Gi", const json& extra = {}) {
  return Object{}.containers({container("main", limit, extra)}).labelled(keys::kWorkload, "ml");
}

inline Object notebook(const std::string& limit = "8Gi", const json& extra = {}) {
  return Object{WorkloadKind::kNotebook, {{"metadata", {{"name", "lab"}}}}}.containers(
      {container("main", limit, extra)});
}

struct Result {
  Decision decision;
  Object object;  ///< With the patch applied.

  [[nodiscard]] std::string reason() const { return std::string(reason_code(decision.reason)); }
  [[nodiscard]] std::string size() const {
    return decision.changes.empty() ? "no patch" : format_quantity(decision.size.value());
  }
  [[nodiscard]] std::string warnings() const {
    std::string all;
    for (const auto& warning : decision.warnings) all += (all.empty() ? "" : "\n") + warning;
    return all;
  }
};

inline Result applied_to(const Object& object, const Decision& decision) {
  const json patch = json_patch(object.read(), decision.changes, WorkloadPointers::of(object.kind));
  return {decision, {object.kind, object.document.patch(patch)}};
}

inline Result create(const Object& object, const Rules& rules = {}) {
  return applied_to(object, decide(object.read(), rules));
}

inline Result update(const Object& before, const Object& after, const Rules& rules = {}) {
  return applied_to(after, decide_notebook_update(before.read(), after.read(), rules));
}

}  // namespace shm_injector::testing
