#pragma once

#include <chrono>
#include <cstddef>
#include <list>
#include <mutex>
#include <string>
#include <string_view>

namespace shm_injector {

/// Memory that the bodies of concurrent requests and replies share. A body is charged for its bytes
/// as they arrive, so declaring a large one costs nothing. When memory runs out, bodies that are
/// still arriving are dropped: first those that have stalled, and then the newest.
class BodyBudget {
 public:
  using Time = std::chrono::steady_clock::time_point;

  class Body {
   public:
    /// The budget must outlive the body.
    Body(BodyBudget& budget, std::size_t length);
    Body(const Body&) = delete;
    Body& operator=(const Body&) = delete;
    ~Body();

    /// False if this body has been dropped, now or earlier.
    bool append(std::string_view bytes, Time now = std::chrono::steady_clock::now());

    /// Call this only once all `length` bytes are appended. From then on the body is never dropped.
    [[nodiscard]] const std::string& text() const { return text_; }

   private:
    friend BodyBudget;

    [[nodiscard]] bool is_arriving() const { return !text_.empty() && text_.size() < length_; }
    void drop();

    BodyBudget& budget_;
    std::size_t length_;
    std::string text_;
    Time last_progress_;
    bool dropped_ = false;
  };

  explicit BodyBudget(std::size_t bytes) : available_(bytes) {}

 private:
  Body& choose_to_drop(Body& asking, Time now);

  std::mutex mutex_;
  std::size_t available_;
  std::list<Body*> bodies_;  ///< Oldest first.
};

}  // namespace shm_injector
