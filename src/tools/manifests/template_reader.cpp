#include "tools/manifests/template_reader.h"

#include <algorithm>
#include <format>
#include <map>
#include <utility>

#include "formats/json/workload_reader.h"
#include "shm_injector/keys.h"
#include "shm_injector/text.h"

namespace shm_injector {
namespace {

using yaml::Field;
using yaml::Node;
using yaml::Type;

/// Merges the maps under `key`. A value that is not a map is passed on for `read_workload` to
/// refuse.
Node merged(const std::vector<const Node*>& sources, std::string_view key) {
  std::map<std::string_view, const Field*> fields;
  for (const Node* source : sources) {
    const Node& map = (*source)[key];
    if (map.type != Type::kMap && map.type != Type::kNull) return map;
    for (const Field& field : map.fields) fields[field.key] = &field;
  }
  Node result{.type = Type::kMap};
  for (const auto& [name, field] : fields) result.fields.push_back(*field);
  return result;
}

Node as_pod(const PodTemplate& pods) {
  Node metadata{.type = Type::kMap};
  for (const char* key : {"labels", "annotations"}) {
    metadata.fields.push_back({.key = key, .value = merged(pods.metadata, key)});
  }
  Node pod{.type = Type::kMap};
  pod.fields.push_back({.key = "metadata", .value = std::move(metadata)});
  pod.fields.push_back({.key = "spec", .value = *pods.spec});
  return pod;
}

/// The fields that the size of /dev/shm depends on.
std::vector<const Field*> size_fields(const Node& pod) {
  std::vector<const Field*> fields = {pod["metadata"]["annotations"].find(keys::kSize)};
  if (fields.front() == nullptr) fields = {pod["metadata"]["labels"].find(keys::kSize)};
  const auto add_resources = [&](const Node& holder) {
    for (const char* list : {"limits", "requests"}) {
      for (const Field& field : holder["resources"][list].fields) {
        if (field.key == "memory" || field.key.contains('/')) fields.push_back(&field);
      }
    }
  };
  const Node& spec = pod["spec"];
  add_resources(spec);
  std::ranges::for_each(spec["initContainers"].items, add_resources);
  std::ranges::for_each(spec["containers"].items, add_resources);
  for (const Node& volume : spec["volumes"].items) {
    const Node& empty_dir = volume["emptyDir"];
    if (empty_dir["medium"].text == "Memory") fields.push_back(empty_dir.find("sizeLimit"));
  }
  std::erase(fields, nullptr);
  return fields;
}

/// Returns false if the field cannot be read. `read_workload` would refuse most such fields too,
/// but it knows nothing of line numbers or parameters.
bool check_size_field(const Field& field, const PodTemplate& pods, TemplateReading& reading) {
  const std::string& written = field.value.text;
  const std::string value = pods.object.parameters->fill(written);
  const auto shown = std::format("{} {}", printable(field.key), in_quotes(written));
  const auto fail = [&](bool is_parameter, std::string_view problem) {
    if (!reading.fault || (!is_parameter && reading.fault->is_parameter)) {
      reading.fault = {is_parameter, field.line, std::format("{} {}", shown, problem)};
    }
    return false;
  };
  if (value.contains('$')) return fail(true, "is a parameter with no default");
  if (value.contains("{{")) {
    if (pods.argo && !value.contains(".Values"))
      return fail(true, "is a parameter of the workflow");
    return fail(false, "is an unrendered template; render it first, as with `helm template`");
  }
  if (field.key != keys::kSize && field.value.type != Type::kNull &&
      !parse_quantity(trimmed(value))) {
    return fail(false, "is not a Kubernetes quantity");
  }
  if (value != written) {
    auto note = std::format("{} is taken as its default, {}", shown, printable(value));
    if (!std::ranges::contains(reading.notes, note)) reading.notes.push_back(std::move(note));
  }
  return true;
}

}  // namespace

TemplateReading read_template(const PodTemplate& pods, JsonParser& parser) {
  TemplateReading reading;
  Node pod = as_pod(pods);
  for (const Field* field : size_fields(pod)) {
    if (check_size_field(*field, pods, reading)) continue;
    // The cast is safe, since the field is in our own copy of the pod.
    const_cast<Field*>(field)->value = {.type = Type::kString, .text = "1"};
  }
  pods.object.parameters->fill(pod);

  reading.pod_json = yaml::to_json(pod);
  const auto view = parser.parse(reading.pod_json);
  const auto read = [&](bool with_spec) {
    return view.and_then([&](JsonView json) {
      return read_workload(pods.kind, json["metadata"], with_spec ? json["spec"] : JsonView());
    });
  };
  auto workload = read(/*with_spec=*/true);
  if (!workload && !reading.fault) {
    reading.fault = {.line = pods.line,
                     .sentence = "the pod was not understood: " + workload.error()};
  }
  reading.has_spec = workload.has_value();
  if (!workload) workload = read(/*with_spec=*/false);
  reading.workload = std::move(workload).value_or(Workload{.kind = pods.kind});
  reading.workload.labels.insert(pods.controller_labels.begin(), pods.controller_labels.end());
  return reading;
}

}  // namespace shm_injector
