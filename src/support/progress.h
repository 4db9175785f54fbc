#pragma once

#include <cstddef>
#include <string>

namespace shm_injector {

/// A count that is rewritten in place on standard error, such as "Pods read: 1500". Nothing is
/// written unless standard error is a terminal. Any thread may call it.
class Progress {
 public:
  /// `label` is what comes before the colon.
  explicit Progress(std::string label);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  /// Clears the line.
  ~Progress();

  void show(std::size_t count) const;

 private:
  std::string label_;
  bool on_terminal_;
};

}  // namespace shm_injector
