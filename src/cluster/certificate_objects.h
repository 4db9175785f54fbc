#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/api_client.h"
#include "shm_injector/workload.h"

/// The two objects that hold our certificates. Reading gives nothing if the object does not exist.
/// Writing fails with a conflict if the object changed since it was read.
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

/// Sets these keys, and removes those whose value is empty. Others stay.
void write_secret(Api& api, const Secret& secret, const StringMap& data);

std::optional<RegisteredBundles> read_registration(Api& api, const std::string& name);

/// Writes caBundle alone: AKS, for one, fights a client that writes other fields back.
void write_ca_bundle(Api& api, const RegisteredBundles& registration, const std::string& bundle);

}  // namespace shm_injector::cluster
