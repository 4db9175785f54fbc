#include "support/replace_files.h"

#include <csignal>
#include <deque>
#include <filesystem>
#include <format>
#include <set>
#include <stdexcept>

#include "shm_injector/text.h"
#include "support/input.h"
#include "support/staged_file.h"

namespace shm_injector {
namespace {

class DeferredSignals {
 public:
  DeferredSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// Contents are compared, since timestamps are too coarse to show every write.
void require_unchanged(const Replacement& file) {
  if (read_input(file.path) == file.original) return;
  throw std::runtime_error(
      std::format("cannot replace {}: it changed after it was read", printable_path(file.path)));
}

void stage_and_swap(const std::vector<Replacement>& replacements,
                    std::vector<std::string>& replaced) {
  std::set<std::filesystem::path> targets;
  std::deque<std::pair<const Replacement&, StagedFile>> staged;
  for (const auto& file : replacements) {
    StagedFile contents(file.path, file.contents);
    // A file may be given twice, or also through a symbolic link.
    if (targets.insert(contents.target()).second) staged.emplace_back(file, std::move(contents));
  }
  for (const auto& [file, contents] : staged) require_unchanged(file);
  for (auto& [file, contents] : staged) {
    require_unchanged(file);
    contents.commit();
    replaced.push_back(printable_path(file.path));
  }
}

}  // namespace

void replace_files(const std::vector<Replacement>& replacements) {
  const DeferredSignals deferred;
  std::vector<std::string> replaced;
  try {
    stage_and_swap(replacements, replaced);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(std::format("{}; {}", error.what(),
                                         replaced.empty()
                                             ? "no file was changed"
                                             : "already replaced: " + listed_with_and(replaced)));
  }
}

}  // namespace shm_injector
