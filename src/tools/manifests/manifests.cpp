#include "tools/manifests/manifests.h"

#include <algorithm>
#include <format>
#include <utility>

#include "formats/yaml/yaml_editor.h"
#include "shm_injector/reason.h"
#include "tools/manifests/misspelt_kind.h"
#include "tools/manifests/pod_templates.h"
#include "tools/manifests/template_review.h"

namespace shm_injector {
namespace {

/// An object with no pod spec may hold metadata for several roles, such as a driver and executors.
/// The roles need separate rows only if their results differ.
bool says_the_same(const WorkloadReport& one, const WorkloadReport& other) {
  return one.reason == other.reason && one.sentence == other.sentence &&
         one.matched == other.matched;
}

bool is_compose_file(const yaml::Node& document) {
  const auto is_service = [](const yaml::Field& service) {
    return service.value["image"].type == yaml::Type::kString ||
           service.value.find("build") != nullptr || service.value.find("extends") != nullptr;
  };
  return std::ranges::any_of(document["services"].fields, is_service);
}

std::string_view describe_other_file(const yaml::File& file) {
  const auto any = [&](auto holds) { return std::ranges::any_of(file.documents, holds); };
  // A chart's values often have a `kind` too, such as "kind: Deployment", among much else.
  if (any([](const yaml::Node& each) {
        return each.find("kind") != nullptr &&
               (each.find("apiVersion") != nullptr || each.find("metadata") != nullptr ||
                each.fields.size() == 1);
      })) {
    return "";
  }
  if (any(is_compose_file)) {
    return "this is a Compose file, which no webhook sees; set shm_size on the service, as in "
           "\"shm_size: 2g\"";
  }
  if (!any([](const yaml::Node& each) { return !each.fields.empty(); })) return "";
  return "this is not a Kubernetes object; if it is a Helm values file, pipe in what the chart "
         "makes of it: helm template CHART --values FILE | shm-injector explain -";
}

}  // namespace

bool FileReview::changes() const {
  return std::ranges::any_of(workloads, &WorkloadReport::changes);
}

std::expected<FileReview, yaml::Error> review_manifests(std::string_view bytes,
                                                        const ManifestOptions& options) {
  const auto file = yaml::read_file(bytes);
  if (!file) return std::unexpected(file.error());
  FileReview result{.encoding = file->encoding, .is_json = file->is_json};
  std::vector<yaml::Patch> patches;
  JsonParser parser;
  const yaml::Node* last_object = nullptr;
  for (std::size_t document = 0; document < file->documents.size(); ++document) {
    for (const PodTemplate& pods : find_pod_templates(file->documents[document])) {
      if (auto error = find_misspelt_kind(pods.object)) return std::unexpected(*std::move(error));
      auto [report, patch] = review_template(pods, options, parser);
      if (options.changed_by == ChangedBy::kAuthor &&
          report.reason == reason_code(Reason::kUnreadable)) {
        return std::unexpected(yaml::Error{
            report.line, std::format("{}/{}: {}", report.kind, report.name, report.sentence)});
      }
      const bool is_same_object = std::exchange(last_object, pods.object.node) == pods.object.node;
      if (is_same_object && !pods.has_spec() && says_the_same(result.workloads.back(), report))
        continue;
      result.workloads.push_back(std::move(report));
      if (!patch.empty()) patches.push_back({document, patch.dump()});
    }
  }
  if (result.workloads.empty()) result.remark = describe_other_file(*file);
  if (options.changed_by == ChangedBy::kWebhook) return result;
  return yaml::apply_patches(*file, std::move(patches)).transform([&](std::string text) {
    result.text = std::move(text);
    return std::move(result);
  });
}

}  // namespace shm_injector
