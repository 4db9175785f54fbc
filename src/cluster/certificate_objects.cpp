#include "cluster/certificate_objects.h"

#include <nlohmann/json.hpp>

#include "formats/base64.h"

namespace shm_injector::cluster {
namespace {

using nlohmann::json;

std::optional<json> get_if_present(Api& api, const std::string& path) {
  try {
    return api.get(path);
  } catch (const ApiError& error) {
    if (error.is_not_found()) return std::nullopt;
    throw;
  }
}

std::string decoded(const json& value) {
  return value.is_string() ? base64_decode(value.get<std::string>()).value_or("") : "";
}

}  // namespace

std::string secrets_path(const std::string& namespace_name) {
  return "/api/v1/namespaces/" + namespace_name + "/secrets";
}

std::string registrations_path() {
  return "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations";
}

std::optional<Secret> read_secret(Api& api, const std::string& namespace_name,
                                  const std::string& name) {
  Secret secret{.path = secrets_path(namespace_name) + '/' + name};
  auto object = get_if_present(api, secret.path);
  if (!object) return std::nullopt;
  secret.resource_version = object->at("metadata").at("resourceVersion");
  for (const auto& [key, value] : (*object)["data"].items()) secret.data[key] = decoded(value);
  return secret;
}

void write_secret(Api& api, const Secret& secret, const StringMap& data) {
  json patch;
  patch["metadata"]["resourceVersion"] = secret.resource_version;
  for (const auto& [key, value] : data) {
    patch["data"][key] = value.empty() ? json() : json(base64_encode(value));
  }
  api.patch(secret.path, patch);
}

std::optional<RegisteredBundles> read_registration(Api& api, const std::string& name) {
  RegisteredBundles registration{.path = registrations_path() + '/' + name};
  auto object = get_if_present(api, registration.path);
  if (!object) return std::nullopt;
  registration.resource_version = object->at("metadata").at("resourceVersion");
  for (auto& webhook : (*object)["webhooks"]) {
    registration.ca_bundles.push_back(decoded(webhook["clientConfig"]["caBundle"]));
  }
  return registration;
}

void write_ca_bundle(Api& api, const RegisteredBundles& registration, const std::string& bundle) {
  json patch = json::array();
  patch.push_back({{"op", "replace"},
                   {"path", "/metadata/resourceVersion"},
                   {"value", registration.resource_version}});
  for (std::size_t i = 0; i < registration.ca_bundles.size(); ++i) {
    patch.push_back({{"op", "add"},
                     {"path", "/webhooks/" + std::to_string(i) + "/clientConfig/caBundle"},
                     {"value", base64_encode(bundle)}});
  }
  api.patch(registration.path, patch);
}

}  // namespace shm_injector::cluster
