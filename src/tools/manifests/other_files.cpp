#include "tools/manifests/other_files.h"

#include <algorithm>

#include "formats/yaml/yaml_reader.h"

namespace shm_injector {
namespace {

bool is_compose_file(const yaml::Node& document) {
  const auto is_service = [](const yaml::Field& service) {
    return service.value["image"].type == yaml::Type::kString ||
           service.value.find("build") != nullptr || service.value.find("extends") != nullptr;
  };
  return std::ranges::any_of(document["services"].fields, is_service);
}

}  // namespace

std::optional<std::string_view> describe_other_file(std::string_view bytes) {
  const auto file = yaml::read_file(bytes);
  if (!file) return std::nullopt;
  const auto any = [&](auto holds) { return std::ranges::any_of(file->documents, holds); };
  // A chart's values often have a `kind` too, such as "kind: Deployment", among much else.
  if (any([](const yaml::Node& each) {
        return each.find("kind") != nullptr &&
               (each.find("apiVersion") != nullptr || each.find("metadata") != nullptr ||
                each.fields.size() == 1);
      })) {
    return std::nullopt;
  }
  if (any(is_compose_file)) {
    return "this is a Compose file, which no webhook sees; set shm_size on the service, as in "
           "\"shm_size: 2g\"";
  }
  if (!any([](const yaml::Node& each) { return !each.fields.empty(); })) return std::nullopt;
  return "this is not a Kubernetes object; if it is a Helm values file, pipe in what the chart "
         "makes "
         "of it: helm template CHART --values FILE | shm-injector explain -";
}

}  // namespace shm_injector
