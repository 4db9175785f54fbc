#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/api_client.h"
#include "shm_injector/workload.h"

/// The two objects that hold our certificates. A read returns nullopt if the object does not exist.
/// A write fails with a conflict if the object has changed since it was read.
namespace shm_injector::cluster {

struct Secret {
  std::string path;
  std::string resource_version;
  StringMap data;  ///< Decoded.
};

/// The part of a MutatingWebhookConfiguration that says whom the API server trusts.
struct RegisteredBundles {
  std::string path;
  std::string resource_version;
  std::vector<std::string> ca_bundles;  ///< Decoded, one for each webhook entry.
};

std::string secrets_path(const std::string& namespace_name);
std::string registrations_path();

std::optional<Secret> read_secret(Api& api, const std::string& namespace_name,
                                  const std::string& name);

/// Sets the keys in `data`, and removes any of them whose value is empty. Other keys are kept.
void write_secret(Api& api, const Secret& secret, const StringMap& data);

std::optional<RegisteredBundles> read_registration(Api& api, const std::string& name);

/// Writes only caBundle, since AKS, for example, reverts a client's writes to other fields.
void write_ca_bundle(Api& api, const RegisteredBundles& registration, const std::string& bundle);

}  // namespace shm_injector::cluster
