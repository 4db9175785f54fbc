#include <memory>
#include <stdexcept>

#include "cli/commands.h"
#include "cli/config_flag.h"
#include "cli/duration_flag.h"
#include "cli/server_flags.h"
#include "shm_injector/text.h"
#include "webhook/service.h"

namespace shm_injector::cli {
namespace {

struct ServeFlags {
  ServiceOptions service{.version = SHM_INJECTOR_VERSION};
  std::string config;
  LogFlags log;
  std::string certificate_file;
  std::string key_file;
  tls::ManagedSettings managed;
  std::string account_folder;
  bool watch_nodes = false;
};

void add_server_flags(CLI::App& command, ServeFlags& flags) {
  ServiceOptions& service = flags.service;
  add_listen_flag(command, "--listen", service.listen, "Where reviews are answered, over HTTPS");
  add_listen_flag(command, "--ops-listen", service.ops_listen,
                  "Where /healthz, /readyz and /metrics are served, over HTTP");
  add_config_flag(command, flags.config);
  command.add_flag(
      "--watch-nodes", flags.watch_nodes,
      "Learn from the Nodes which pods could get a GPU through MPS, and leave those alone");
  flags.log.add_to(command, "The least severe lines to log; decisions are logged at info");
  command
      .add_option("--max-connections", service.max_connections,
                  "With this many connections open, an idle one is closed for each new one")
      ->check(CLI::Range(1, 65536))
      ->capture_default_str();
  add_duration_flag(command, "--drain-delay", service.drain_delay,
                    "How long after SIGTERM new connections are still accepted");
  add_duration_flag(command, "--drain-timeout", service.drain_timeout,
                    "How long after SIGTERM open connections are waited for");
}

void add_certificate_flags(CLI::App& command, ServeFlags& flags) {
  command.option_defaults()->group("Certificate from files");
  auto* certificate =
      command
          .add_option("--tls-cert-file", flags.certificate_file,
                      "The certificate and its chain, as PEM; it is reloaded when it changes")
          ->type_name("FILE");
  auto* key = command.add_option("--tls-key-file", flags.key_file, "The certificate's key, as PEM")
                  ->type_name("FILE");
  certificate->needs(key);
  key->needs(certificate);

  command.option_defaults()->group("Certificate made by the replicas");
  tls::ManagedSettings& managed = flags.managed;
  auto* registration =
      command.add_option("--webhook-configuration", managed.registration,
                         "The MutatingWebhookConfiguration whose caBundle the replicas write");
  auto* names = command.add_option(
      "--dns-name", managed.renewal.names,
      "A name or address that the certificate is for, such as SERVICE.NAMESPACE.svc");
  command.add_option("--cert-secret", managed.secret, "The Secret that the replicas share")
      ->needs(registration, names)
      ->excludes(certificate);
  add_duration_flag(command, "--cert-lifetime", managed.renewal.leaf_lifetime,
                    "How long the certificate is valid; it is renewed when a third is left");
  add_duration_flag(command, "--ca-lifetime", managed.renewal.authority_lifetime,
                    "How long the CA is valid; it is renewed when a third is left");
  add_duration_flag(command, "--ca-grace-period", managed.renewal.grace_period,
                    "How long a new CA is published before it is used");
  add_account_flag(command, flags.account_folder);
}

/// Refuses settings that could let a certificate expire in use.
void check_renewal(const tls::RenewalSettings& settings) {
  const auto& [names, authority_lifetime, leaf_lifetime, grace_period] = settings;
  // Certificates count in whole seconds, and a renewal needs a couple of them.
  if (leaf_lifetime < std::chrono::seconds(6)) {
    throw std::invalid_argument("--cert-lifetime must be 6s or more");
  }
  if (authority_lifetime < leaf_lifetime) {
    throw std::invalid_argument("--ca-lifetime must not be shorter than --cert-lifetime");
  }
  if (grace_period >= authority_lifetime / 3) {
    throw std::invalid_argument("--ca-grace-period must be under a third of --ca-lifetime");
  }
  for (const auto& name : names) {
    constexpr std::string_view kAllowed = "abcdefghijklmnopqrstuvwxyz0123456789-.:";
    if (name.empty() || name.starts_with('.') ||
        lowercase(name).find_first_not_of(kAllowed) != std::string::npos) {
      throw std::invalid_argument("--dns-name " + in_quotes(name) + " is not a name or an address");
    }
  }
}

cluster::ApiAccess find_api_server(const std::string& account_folder) try {
  return cluster::ApiAccess::in_cluster(account_folder);
} catch (const std::runtime_error& error) {
  throw std::runtime_error(std::string(error.what()) +
                           "; outside a pod, use --tls-cert-file and --tls-key-file");
}

void choose_certificates(ServeFlags& flags) {
  if (!flags.certificate_file.empty()) {
    flags.service.certificates = tls::CertificateFiles{flags.certificate_file, flags.key_file};
  } else if (!flags.managed.secret.empty()) {
    check_renewal(flags.managed.renewal);
    flags.managed.access = find_api_server(flags.account_folder);
    flags.service.certificates = flags.managed;
  } else {
    throw std::invalid_argument(
        "serve needs a certificate: give --tls-cert-file and --tls-key-file, or in a pod "
        "--cert-secret, --webhook-configuration and --dns-name");
  }
}

}  // namespace

RunCommand define_serve(CLI::App& command) {
  command.description("Run the admission webhook");
  command.footer("Example: shm-injector serve --tls-cert-file tls.crt --tls-key-file tls.key");
  const auto flags = std::make_shared<ServeFlags>();
  add_server_flags(command, *flags);
  add_certificate_flags(command, *flags);
  return [flags] {
    flags->log.apply();
    flags->service.policy = load_policy(flags->config);
    choose_certificates(*flags);
    if (flags->watch_nodes)
      flags->service.node_access = cluster::ApiAccess::in_cluster(flags->account_folder);
    run_service(flags->service);
    return ExitCode::kFine;
  };
}

}  // namespace shm_injector::cli
