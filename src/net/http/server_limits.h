#pragma once

#include <chrono>
#include <cstddef>

/// Together these limits keep memory under 200 MiB, and so well within the chart's limit, whatever
/// arrives.
namespace shm_injector::limits {

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = 1024 * kKiB;

/// The API server stores objects of up to 3 MiB, and the review of an update holds two.
inline constexpr std::size_t kMaxBody = 7 * kMiB;
/// Bodies larger than this are parsed one at a time, since the parsed form of a body can be 13
/// times its size.
inline constexpr std::size_t kParsedAlone = 64 * kKiB;
/// A body larger than this counts against the separate budget for large bodies.
inline constexpr std::size_t kLargeBody = 256 * kKiB;
/// A body or reply of up to this size needs no budget, since the cap on connections bounds their
/// total.
inline constexpr std::size_t kSmallBody = 32 * kKiB;
inline constexpr std::size_t kLargeBodyBudget = 2 * kMaxBody;
inline constexpr std::size_t kMediumBodyBudget = 8 * kMiB;
inline constexpr std::size_t kParsers = 4;
/// A body with this much spare room after it is parsed without being copied.
inline constexpr std::size_t kBodyPadding = 64;

/// The API server's request line has about 40 bytes, and its headers about 200 plus any token. The
/// line has the tighter limit because each query parameter of three bytes takes a hundred once it
/// is parsed.
inline constexpr std::size_t kMaxRequestLine = 512;
inline constexpr std::size_t kMaxHeaders = 8 * kKiB;

/// Three API servers keep 75 connections idle, and a burst opens one for each call in flight.
inline constexpr std::size_t kDefaultMaxConnections = 512;
/// A probe or a scrape always finds room, since idle connections give way to it.
inline constexpr std::size_t kMaxOpsConnections = 64;
/// Connections end after this many requests, so that the load spreads to new replicas.
inline constexpr std::size_t kRequestsPerConnection = 10'000;

/// When connections or memory run short, a peer that has kept us waiting this long may be dropped.
/// The API server waits the same time before it retries a 503.
inline constexpr std::chrono::seconds kStall{1};
/// The time allowed for a whole handshake, a whole request or a whole reply, however steadily its
/// bytes trickle.
inline constexpr std::chrono::seconds kTransferDeadline{10};
/// This is longer than the API server's 90 s, so that the API server closes first. It does not
/// retry a POST that it sent just as we closed.
inline constexpr std::chrono::seconds kIdleTimeout{120};
inline constexpr std::chrono::seconds kOpsIdleTimeout{5};

}  // namespace shm_injector::limits
