#include <algorithm>
#include <format>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <utility>

#include "cli/commands.h"
#include "cli/manifest_flags.h"
#include "cli/terminal.h"
#include "shm_injector/reason.h"
#include "support/replace_files.h"

namespace shm_injector::cli {
namespace {

struct InjectFlags {
  ManifestFlags manifests;
  bool check = false;
  bool in_place = false;
};

struct InjectedFile {
  std::string path;
  std::string original;  ///< Kept only for --in-place.
  Injection injection;
};

using Files = std::vector<InjectedFile>;

std::string describe(const WorkloadReport& workload) {
  const auto size = workload.changes && workload.size ? ' ' + format_quantity(*workload.size) : "";
  return std::format("{}{} ({})", workload.reason, size, workload.sentence);
}

/// With --check the changes are the result, and go to standard output.
void print_reports(const Files& files, bool check) {
  std::size_t total = 0;
  std::size_t changed = 0;
  std::size_t not_ml = 0;
  std::string messages;
  for (const auto& [path, original, injection] : files) {
    for (const auto& workload : injection.workloads) {
      const auto prefix = std::format("{}: {}: ", location_of(path, workload), name_of(workload));
      ++total;
      changed += workload.changes ? 1 : 0;
      if (check && workload.changes) {
        std::cout << prefix << paint("needs a change", Colour::kYellow) << ": "
                  << describe(workload) << '\n';
      } else if (workload.reason == reason_code(Reason::kNotMl)) {
        ++not_ml;
      } else {
        messages += prefix + describe(workload) + '\n';
      }
      for (const auto& text : workload.warnings)
        messages += std::format("{}warning: {}\n", prefix, text);
      for (const auto& text : workload.notes) messages += std::format("{}note: {}\n", prefix, text);
    }
  }
  messages += std::format("{} of {} {} {}", changed, total, total == 1 ? "workload" : "workloads",
                          check ? "would change" : "changed");
  if (not_ml > 0) messages += std::format("; {} not marked as ML, which --all includes", not_ml);
  std::cerr << messages << '\n';
}

void write_in_place(const Files& files) {
  std::vector<Replacement> replacements;
  for (const auto& [path, original, injection] : files) {
    if (!injection.changes()) continue;
    replacements.push_back({path, original, yaml::encode_text(injection.text, injection.encoding)});
  }
  replace_files(replacements);
}

/// One file keeps its encoding. Several become one UTF-8 stream that kubectl can read.
void print_files(const Files& files) {
  if (files.size() == 1) {
    std::cout << yaml::encode_text(files.front().injection.text, files.front().injection.encoding);
    return;
  }
  const bool all_json =
      std::ranges::all_of(files, [](const auto& file) { return file.injection.is_json; });
  std::string stream;
  for (const auto& file : files) {
    const std::string& text = file.injection.text;
    // kubectl takes a stream that starts with a brace for JSON, which has no separators.
    const bool needs_separator = &file != files.data() || file.injection.is_json;
    if (!all_json && needs_separator) stream += "---\n";
    stream.append(text).append(text.empty() || text.ends_with('\n') ? "" : "\n");
  }
  // Not every mixture can be read back. Several JSON objects in a row, for example, are not YAML.
  if (!yaml::read_file(stream)) {
    throw std::runtime_error(
        "these files cannot be printed as one stream; give them one at a time, or use --in-place");
  }
  std::cout << stream;
}

ExitCode inject(const InjectFlags& flags) {
  if (flags.in_place && std::ranges::contains(flags.manifests.files(), "-")) {
    throw std::runtime_error("--in-place needs files, and cannot replace standard input");
  }
  const ManifestOptions options = flags.manifests.load_options();
  Files files;
  const bool all_fine = flags.manifests.for_each_file([&](const auto& path, const auto& bytes) {
    return inject_manifests(bytes, options).transform([&](Injection injection) {
      if (injection.workloads.empty()) remark_on_other_file(path, bytes);
      files.push_back({path, flags.in_place ? bytes : "", std::move(injection)});
    });
  });
  if (!all_fine) {
    if (flags.in_place) std::cerr << "shm-injector: no file was changed\n";
    return ExitCode::kBadInput;
  }

  if (flags.in_place) {
    write_in_place(files);
  } else if (!flags.check) {
    print_files(files);
  }
  print_reports(files, flags.check);
  const auto changes = [](const auto& file) { return file.injection.changes(); };
  const auto is_unsure = [](const auto& file) {
    return std::ranges::any_of(file.injection.workloads, &WorkloadReport::could_not_tell);
  };
  if (!flags.check) return ExitCode::kFine;
  if (std::ranges::any_of(files, changes)) return ExitCode::kFound;
  return std::ranges::any_of(files, is_unsure) ? ExitCode::kCouldNotTell : ExitCode::kFine;
}

}  // namespace

Run define_inject(CLI::App& command) {
  auto flags = std::make_shared<InjectFlags>();
  command.description("Add a /dev/shm of the right size to manifests, changing no other line");
  flags->manifests.add_to(command);
  auto* check = command.add_flag("--check", flags->check,
                                 "Write nothing, and exit 1 if a workload would change");
  command.add_flag("-i,--in-place", flags->in_place, "Replace the files instead of printing them")
      ->excludes(check);
  command.footer("Example:\n  shm-injector inject --all train.yaml | kubectl apply -f -");
  return [flags] { return inject(*flags); };
}

}  // namespace shm_injector::cli
