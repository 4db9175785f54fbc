#include "net/http/connection.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <limits>

#include "net/http/server_limits.h"

namespace shm_injector {
namespace {

using std::chrono::steady_clock;

int clamped(std::size_t size) {
  return static_cast<int>(std::min<std::size_t>(size, std::numeric_limits<int>::max()));
}

}  // namespace

Connection::Connection(int socket) : socket_(socket) {
  fcntl(socket_, F_SETFL, fcntl(socket_, F_GETFL) | O_NONBLOCK);
}

bool Connection::shake_hands(SSL_CTX* context) {
  start_deadline(limits::kTransferDeadline);
  if (!wait_for(POLLIN)) {
    fault_ = Fault::kSilent;
    return false;
  }
  char first_byte = 0;
  // A peer that connects and leaves, as a TCP probe does, is not counted as a fault.
  if (recv(socket_, &first_byte, 1, MSG_PEEK) != 1) return false;
  if (first_byte != SSL3_RT_HANDSHAKE) {
    fault_ = Fault::kNotTls;
    return false;
  }
  session_.reset(SSL_new(context));
  tls::require(session_ && SSL_set_fd(session_.get(), socket_) == 1, "start a TLS session");
  for (int result = 0; (result = SSL_accept(session_.get())) != 1;) {
    if (wait_to_retry(result, 0)) continue;
    fault_ = fault_ == Fault::kTooSlow ? Fault::kSilent : Fault::kHandshake;
    fault_detail_ = tls::take_openssl_error();
    return false;
  }
  return true;
}

bool Connection::await_request(std::chrono::seconds idle_timeout) {
  const bool buffered = is_readable() || (session_ && SSL_has_pending(session_.get()) == 1);
  start_deadline(idle_timeout);
  is_idle_ = true;
  if (!buffered && !wait_for(POLLIN)) {
    fault_ = Fault::kNone;
    return false;
  }
  start_deadline(limits::kTransferDeadline);
  is_idle_ = false;
  header_bytes_ = 0;
  replied_ = false;
  in_request_line_ = in_headers_ = true;
  return true;
}

void Connection::begin_reply() {
  replied_ = true;
  start_deadline(limits::kTransferDeadline);
}

void Connection::linger() {
  if (session_ && SSL_is_init_finished(session_.get()) == 1) SSL_shutdown(session_.get());
  ERR_clear_error();
  session_.reset();
  if (fault_ == Fault::kSilent || fault_ == Fault::kTooSlow) return;
  shutdown(socket_, SHUT_WR);
  start_deadline(limits::kTransferDeadline);
  // On Linux MSG_TRUNC discards without copying, so the buffer's size is no limit.
  constexpr std::size_t kDiscardAtOnce = limits::kMiB;
  while (wait_for(POLLIN) && recv(socket_, nullptr, kDiscardAtOnce, MSG_TRUNC) > 0) {
  }
}

Activity Connection::activity(steady_clock::time_point now) const {
  return {.is_waiting = awaited_events_ != 0 && !evicted_,
          .is_idle = is_idle_,
          .has_served = has_served_,
          .is_favoured = is_favoured_,
          .elapsed = now - stage_began_.load()};
}

void Connection::cut() const { shutdown(socket_, SHUT_RDWR); }

bool Connection::evict() {
  // A request may have arrived for a thread that has not had its turn on a processor yet.
  pollfd watched{.fd = socket_, .events = awaited_events_};
  if (watched.events == 0 || poll(&watched, 1, 0) != 0 || awaited_events_ == 0) return false;
  evicted_ = true;
  cut();
  return true;
}

ssize_t Connection::read(char* destination, std::size_t size) {
  if (!reading_) return -1;
  if (!is_readable()) {
    if (!in_headers_) return receive(destination, size);
    const auto received = receive(buffer_.data(), buffer_.size());
    if (received <= 0) return received;
    begin_ = 0;
    end_ = static_cast<std::size_t>(received);
  }
  const std::string_view bytes(&buffer_[begin_], std::min(size, end_ - begin_));
  if (in_headers_ && !count_header_bytes(bytes)) return -1;
  begin_ += bytes.size();
  return std::ranges::copy(bytes, destination).out - destination;
}

ssize_t Connection::write(const char* source, std::size_t size) {
  for (;;) {
    const ssize_t result = session_ ? SSL_write(session_.get(), source, clamped(size))
                                    : send(socket_, source, size, MSG_NOSIGNAL);
    if (result > 0) return result;
    if (!wait_to_retry(result, POLLOUT)) return -1;
  }
}

void Connection::start_deadline(std::chrono::seconds allowed) {
  const auto now = steady_clock::now();
  stage_began_ = now;
  deadline_ = now + allowed;
}

bool Connection::wait_for(short events) {
  for (;;) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - steady_clock::now());
    if (left.count() <= 0) {
      fault_ = Fault::kTooSlow;
      return false;
    }
    pollfd watched{.fd = socket_, .events = events};
    awaited_events_ = events;
    const int ready = poll(&watched, 1, static_cast<int>(left.count()));
    awaited_events_ = 0;
    if (ready > 0) return true;
    if (ready < 0 && errno != EINTR) return false;
  }
}

bool Connection::wait_to_retry(ssize_t result, short plain_events) {
  if (!session_) return result < 0 && (errno == EAGAIN || errno == EINTR) && wait_for(plain_events);
  const int error = SSL_get_error(session_.get(), static_cast<int>(result));
  return (error == SSL_ERROR_WANT_READ && wait_for(POLLIN)) ||
         (error == SSL_ERROR_WANT_WRITE && wait_for(POLLOUT));
}

ssize_t Connection::receive(char* destination, std::size_t size) {
  for (;;) {
    const ssize_t result = session_ ? SSL_read(session_.get(), destination, clamped(size))
                                    : recv(socket_, destination, size, 0);
    if (result > 0) return result;
    if (wait_to_retry(result, POLLIN)) continue;
    stop_reading();
    return -1;
  }
}

bool Connection::count_header_bytes(std::string_view bytes) {
  header_bytes_ += bytes.size();
  if (header_bytes_ > (in_request_line_ ? limits::kMaxRequestLine : limits::kMaxHeaders)) {
    fault_ = Fault::kHeadersTooLarge;
    stop_reading();
    return false;
  }
  // Only CRLF ends the request line, since the library reads on past a bare newline.
  if (previous_byte_ == '\r' && bytes.contains('\n')) in_request_line_ = false;
  previous_byte_ = bytes.back();
  return true;
}

}  // namespace shm_injector
