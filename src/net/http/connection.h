#pragma once

#include <httplib.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>

#include "net/http/eviction.h"
#include "net/tls/server_context.h"

namespace shm_injector {

/// One accepted socket, with or without TLS, as cpp-httplib reads and writes it. The library's own
/// streams time each wait and not the whole, so a peer that trickles bytes would keep a thread
/// forever. They also wake a hundred times a second while idle. A Connection does not own the
/// socket.
class Connection final : public httplib::Stream {
 public:
  enum class Fault : std::uint8_t {
    kNone,
    kSilent,
    kTooSlow,
    kNotTls,
    kHandshake,
    kHeadersTooLarge,
    kEvicted
  };

  explicit Connection(int socket);

  bool shake_hands(SSL_CTX* context);

  /// Waits for a request to begin, and starts its deadline. False if the peer left or stayed idle.
  bool await_request(std::chrono::seconds idle_timeout);
  void end_of_headers() { in_headers_ = false; }
  void begin_reply();
  void mark_as_favoured() { is_favoured_ = true; }
  void mark_as_served() { has_served_ = true; }
  [[nodiscard]] bool has_replied() const { return replied_; }

  /// Further reads fail at once, so that the body of a refused request is never parsed.
  void stop_reading() { reading_ = false; }
  [[nodiscard]] bool is_reading() const { return reading_; }

  /// Ends our half of the connection, then discards what the peer is still sending. Closing with
  /// unread bytes would reset the connection, and the peer would lose the reply that tells it why.
  void linger();

  // Any thread may call these three.
  [[nodiscard]] Activity activity(std::chrono::steady_clock::time_point now) const;
  /// Makes every read and write fail from now on.
  void cut() const;
  /// Cuts the connection to make room for another. If it is no longer waiting for its peer, this
  /// does nothing and returns false.
  bool evict();

  [[nodiscard]] Fault fault() const { return evicted_ ? Fault::kEvicted : fault_; }
  [[nodiscard]] const std::string& fault_detail() const { return fault_detail_; }

  using Stream::write;
  ssize_t read(char* destination, std::size_t size) override;
  ssize_t write(const char* source, std::size_t size) override;
  [[nodiscard]] bool is_readable() const override { return begin_ != end_; }
  // `read` and `write` do their own waiting.
  [[nodiscard]] bool wait_readable() const override { return true; }
  [[nodiscard]] bool wait_writable() const override { return true; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  [[nodiscard]] socket_t socket() const override { return socket_; }
  [[nodiscard]] time_t duration() const override { return 0; }

 private:
  void start_deadline(std::chrono::seconds allowed);
  bool wait_for(short events);
  bool wait_to_retry(ssize_t result, short plain_events);
  ssize_t receive(char* destination, std::size_t size);
  bool count_header_bytes(std::string_view bytes);

  int socket_;
  tls::Session session_;
  std::chrono::steady_clock::time_point deadline_;
  std::array<char, 1024> buffer_{};  ///< The library reads headers a byte at a time.
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t header_bytes_ = 0;
  char previous_byte_ = 0;
  bool in_request_line_ = false;
  bool in_headers_ = false;
  bool reading_ = true;
  bool replied_ = false;
  Fault fault_ = Fault::kNone;
  std::string fault_detail_;

  std::atomic<std::chrono::steady_clock::time_point> stage_began_;
  std::atomic<short> awaited_events_ = 0;
  std::atomic<bool> is_idle_ = false;
  std::atomic<bool> has_served_ = false;
  std::atomic<bool> is_favoured_ = false;
  std::atomic<bool> evicted_ = false;
};

}  // namespace shm_injector
