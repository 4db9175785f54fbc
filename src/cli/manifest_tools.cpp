// The commands that read manifests: explain and inject.

#include <algorithm>
#include <format>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <system_error>

#include "cli/commands.h"
#include "cli/config_flag.h"
#include "cli/printer.h"
#include "cli/tool_flags.h"
#include "support/input.h"
#include "support/replace_files.h"
#include "tools/manifests/dry_run.h"

namespace shm_injector::cli {
namespace {

struct ManifestFlags : ToolFlags {
  std::vector<std::string> paths;
  bool on_cluster = false;
  bool check = false;
  bool in_place = false;

  void add_to(CLI::App& command) {
    command.add_option("FILE", paths, "Manifests in YAML or JSON, or - for standard input")
        ->type_name("")
        ->required();
    command
        .add_option("-n,--namespace", scope.namespace_name,
                    "Use this namespace's settings for objects that name none")
        ->type_name("NAMESPACE");
    add_rules(command);
  }
};

struct ReviewedFile : FileReview {
  std::string path;
  std::string original;  ///< Kept only for --in-place.
};

using Files = std::vector<ReviewedFile>;

/// Reviews every file, so that one run reports all the bad ones. Returns nothing if any is bad.
std::optional<Files> review_files(const ManifestFlags& flags, ChangedBy changed_by) {
  if (std::ranges::count(flags.paths, "-") + (flags.config == "-" ? 1 : 0) > 1)
    throw std::runtime_error("standard input (-) can be read only once");
  ManifestOptions options{changed_by, load_policy(flags.config), flags.level,
                          flags.scope.namespace_name};
  std::optional<DryRunner> cluster;
  if (flags.on_cluster) options.cluster = &cluster.emplace(flags.kubectl);
  Files files;
  for (const auto& path : flags.paths) {
    try {
      const auto bytes = read_input(path);
      auto review = review_manifests(bytes, options);
      const auto remark = review ? std::string(review->remark) : review.error().text();
      if (!remark.empty())
        std::cerr << "shm-injector: " << input_name(path) << ": " << remark << '\n';
      if (review) files.push_back({*std::move(review), path, flags.in_place ? bytes : ""});
    } catch (const std::system_error& error) {
      std::cerr << "shm-injector: " << error.what() << '\n';
    }
  }
  return files.size() == flags.paths.size() ? std::optional(std::move(files)) : std::nullopt;
}

report::Report report_on(const Files& files) {
  report::Report result{.columns = {"FILE", "WORKLOAD", "SIZE", "CONTAINER", "REASON", "WHY"},
                        .list_name = "workloads"};
  for (const auto& file : files) {
    for (const auto& workload : file.workloads) workload.add_to(result, file.path);
  }
  return result;
}

ExitCode explain(const ManifestFlags& flags) {
  const auto files = review_files(flags, ChangedBy::kWebhook);
  if (!files) return ExitCode::kBadInput;
  auto result = report_on(*files);
  if (result.findings.empty()) result.remarks.emplace_back("No pod templates found.");
  return print_report(result, flags.output);
}

/// One file keeps its encoding. Several become one UTF-8 stream that kubectl can read.
std::string as_one_stream(const Files& files) {
  if (files.size() == 1) return yaml::encode_text(files.front().text, files.front().encoding);
  const bool all_json = std::ranges::all_of(files, &FileReview::is_json);
  std::string stream;
  for (const auto& file : files) {
    // kubectl takes a stream that starts with a brace for JSON, which has no separators.
    if (!all_json && (&file != files.data() || file.is_json)) stream += "---\n";
    stream.append(file.text).append(file.text.empty() || file.text.ends_with('\n') ? "" : "\n");
  }
  // Not every mixture can be read back. Several JSON objects in a row, for example, are not YAML.
  if (yaml::read_file(stream)) return stream;
  throw std::runtime_error(
      "these files cannot be printed as one stream; give them one at a time, or use --in-place");
}

/// With --check, a change is a failure. A workload that is not ML is only counted.
report::Report report_on_injection(const Files& files, bool check) {
  report::Report result = report_on(files);
  std::size_t total = 0;
  std::size_t changed = 0;
  std::size_t not_ml = 0;
  for (report::Finding& finding : result.findings) {
    if (finding.row.empty()) continue;
    ++total;
    if (finding.fields.at("changed").get<bool>()) {
      ++changed;
      if (check) finding.result = report::Result::kFailed;
    } else if (finding.code == reason_code(Reason::kNotMl)) {
      ++not_ml;
      finding.row.clear();
    }
  }
  result.closing = {std::format("{} of {} {} {}", changed, total,
                                total == 1 ? "workload" : "workloads",
                                check ? "would change" : "changed")};
  if (not_ml > 0)
    result.closing.front() += std::format("; {} not marked as ML, which --all includes", not_ml);
  return result;
}

ExitCode inject(const ManifestFlags& flags) {
  if (flags.in_place && std::ranges::contains(flags.paths, "-"))
    throw std::runtime_error("--in-place needs files, and cannot replace standard input");
  const auto files = review_files(flags, ChangedBy::kAuthor);
  if (!files) {
    if (flags.in_place) std::cerr << "shm-injector: no file was changed\n";
    return ExitCode::kBadInput;
  }
  const auto result = report_on_injection(*files, flags.check);
  if (flags.in_place) {
    std::vector<Replacement> replacements;
    for (const auto& file : *files) {
      if (!file.changes()) continue;
      replacements.push_back({file.path, file.original, encode_text(file.text, file.encoding)});
    }
    replace_files(replacements);
  } else if (!flags.check) {
    std::cout << as_one_stream(*files);
  }
  // The report goes to standard output only if --check found changes. Otherwise it is a side note.
  print_text(result, result.result() == report::Result::kFailed ? std::cout : std::cerr);
  return flags.check ? exit_code_of(result) : ExitCode::kFine;
}

}  // namespace

RunCommand define_explain(CLI::App& command) {
  const auto flags = std::make_shared<ManifestFlags>();
  command.description("Say what the webhook would do with each workload in manifests, and why");
  flags->add_to(command);
  command
      .add_flag("--cluster", flags->on_cluster,
                "Ask the cluster, by a dry run of each pod that creates nothing")
      ->excludes("--auto", "--all", "--config");
  flags->add_cluster_and_output(command, "table");
  command.footer("Example:\n  helm template ./my-chart | shm-injector explain -");
  return [flags] { return explain(*flags); };
}

RunCommand define_inject(CLI::App& command) {
  const auto flags = std::make_shared<ManifestFlags>();
  command.description("Add a /dev/shm of the right size to manifests, changing no other line");
  flags->add_to(command);
  auto* check = command.add_flag("--check", flags->check,
                                 "Write nothing, and exit 1 if a workload would change");
  command.add_flag("-i,--in-place", flags->in_place, "Replace the files instead of printing them")
      ->excludes(check);
  command.footer("Example:\n  shm-injector inject --all train.yaml | kubectl apply -f -");
  return [flags] { return inject(*flags); };
}

}  // namespace shm_injector::cli
