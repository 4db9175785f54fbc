#include "cluster/kubectl.h"

#include <algorithm>
#include <cctype>
#include <format>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "cluster/api_error.h"
#include "shm_injector/text.h"

namespace shm_injector {
namespace {

constexpr std::size_t kMaxOutputMebibytes = 16;

/// Each flag is joined to its value with "=", so that no value can be taken for a flag.
std::vector<std::string> connection_flags(const Kubectl& kubectl) {
  std::vector<std::string> flags;
  if (!kubectl.kubeconfig.empty()) flags.push_back("--kubeconfig=" + kubectl.kubeconfig);
  if (!kubectl.context.empty()) flags.push_back("--context=" + kubectl.context);
  return flags;
}

auto with_command(const Kubectl& kubectl, const std::vector<std::string>& arguments,
                  auto start) try {
  auto command = connection_flags(kubectl);
  command.insert(command.begin(), "kubectl");
  command.append_range(arguments);
  return start(command);
} catch (const std::system_error& error) {
  if (error.code() != std::errc::no_such_file_or_directory) throw;
  throw std::runtime_error("kubectl is not on PATH, and is needed to reach a cluster");
}

/// Returns kubectl's output, or an error that is safe to print.
std::expected<std::string, std::string> run_kubectl(const Kubectl& kubectl,
                                                    const std::vector<std::string>& arguments,
                                                    std::optional<std::string_view> input = {}) {
  auto result = with_command(kubectl, arguments, [&](const auto& command) {
    return run_process(command, ErrorStream::kCaptured,
                       {input, kubectl.timeout, kMaxOutputMebibytes << 20U});
  });
  if (result.end == ProcessResult::Ending::kTooMuchOutput)
    return std::unexpected(std::format("kubectl printed more than {} MiB", kMaxOutputMebibytes));
  if (result.end == ProcessResult::Ending::kTimedOut)
    return std::unexpected(std::format("kubectl did not finish within {}", kubectl.timeout));
  if (result.status == 0) return std::move(result.output);
  // Warnings and retries come first, and the cause last.
  const auto errors = trimmed(result.errors);
  if (errors.empty())
    return std::unexpected(std::format("kubectl exited with status {}", result.status));
  return std::unexpected(cluster::shown_cause(errors.substr(errors.rfind('\n') + 1)));
}

}  // namespace

std::expected<std::string, Kubectl::ExecFailure> Kubectl::exec(
    const std::string& namespace_name, const std::string& pod, const std::string& container,
    const std::vector<std::string>& program) const {
  std::vector<std::string> arguments = {"exec", "pod/" + pod, "--namespace=" + namespace_name,
                                        "--container=" + container, "--"};
  arguments.append_range(program);
  return run_kubectl(*this, arguments).transform_error([&](const std::string& cause) {
    // These are the messages of runc and crun for a missing program.
    const std::vector missing = {
        std::format("*exec: '{}': executable file not found*", program.front()),
        std::format("*executable file `{}` not found*", program.front())};
    return ExecFailure{any_glob_matches(missing, cause), cause};
  });
}

std::string Kubectl::current_namespace() const {
  const auto name =
      run_kubectl(*this,
                  {"create", "--dry-run=client", "--validate=false", "--filename=-",
                   "--output=jsonpath={.metadata.namespace}"},
                  R"({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}})");
  if (name && !name->empty()) return *name;
  throw cluster::ApiError(0, name.error_or("kubectl did not say"),
                          "cannot learn the current namespace");
}

std::unique_ptr<BackgroundProcess> Kubectl::start_proxy(const std::string& socket) const {
  // The filter only guards a TCP port against browsers, so a Unix socket does not need it. Gateways
  // such as Rancher's need the path in the server's URL.
  const std::vector<std::string> arguments = {"proxy", "--unix-socket=" + socket,
                                              "--disable-filter", "--append-server-path"};
  return with_command(*this, arguments, [&](const auto& command) {
    return std::make_unique<BackgroundProcess>(command, deadline());
  });
}

std::chrono::seconds Kubectl::deadline() const {
  return timeout.count() > 0 ? timeout : std::chrono::weeks(1);
}

std::string Kubectl::shell_prefix(std::string_view program) const {
  std::string prefix(program);
  for (const auto& flag : connection_flags(*this)) prefix += ' ' + shell_word(flag);
  return prefix;
}

std::string shell_word(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("-_./:=@,+%").contains(static_cast<char>(c));
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return quoted + '\'';
}

}  // namespace shm_injector
