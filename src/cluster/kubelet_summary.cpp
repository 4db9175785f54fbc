#include "cluster/kubelet_summary.h"

#include <algorithm>
#include <array>
#include <format>
#include <limits>
#include <mutex>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "shm_injector/text.h"

namespace shm_injector::cluster {
namespace {

/// A parser keeps a dozen times its largest input, so all readers share one.
void with_parsed(std::string_view text, const std::function<void(JsonView)>& read) {
  static std::mutex mutex;
  static JsonParser parser;
  const std::scoped_lock lock(mutex);
  const auto document = parser.parse(text);
  if (!document) throw std::runtime_error(document.error());
  read(*document);
}

std::optional<Bytes> bytes_in(JsonView number) { return parse_quantity(number.scalar_text()); }

std::optional<std::chrono::sys_seconds> time_in(JsonView text) {
  std::istringstream stream{std::string(text.string())};
  std::chrono::sys_seconds time;
  if (stream >> std::chrono::parse("%FT%TZ", time)) return time;
  return std::nullopt;
}

std::string checked_name(JsonView value) {
  const auto name = value.string();
  if (name.empty() || name.size() > kMaxNameBytes || name.starts_with('.') ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") != std::string_view::npos) {
    value.fail("is not one that Kubernetes allows");
  }
  return std::string(name);
}

/// The summary gives no limit, but what is left under it. With no limit it leaves that out.
std::optional<Bytes> memory_of(JsonView holder) {
  const Bytes left = bytes_in(holder["memory"]["availableBytes"]).value_or(-1);
  const Bytes taken = bytes_in(holder["memory"]["workingSetBytes"]).value_or(-1);
  if (left < 0 || taken <= 0 || left > std::numeric_limits<Bytes>::max() - taken) return {};
  return left + taken;
}

std::optional<Bytes> largest_limit_in(JsonView pod) {
  const auto of_pod = memory_of(pod);
  std::optional<Bytes> largest;
  pod["containers"].for_each_item(
      [&](JsonView container) { largest = std::max(largest, memory_of(container)); });
  return largest ? std::min(largest, of_pod) : of_pod;
}

}  // namespace

SummaryReader::SummaryReader(std::function<bool(std::string_view)> is_wanted)
    : is_wanted_(std::move(is_wanted)) {}

void SummaryReader::feed(std::string_view bytes) {
  bytes_read_ += bytes.size();
  if (bytes_read_ > kMaxBytes) {
    throw std::runtime_error(std::format("it is larger than {} MiB", kMaxBytes / kMi));
  }
  // This only matches brackets, and leaves all checking to the parser.
  std::size_t kept = 0;
  const auto keep_up_to = [&](std::size_t end) {
    keep(bytes.substr(kept, end - kept));
    kept = end;
  };
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    const char c = bytes[at];
    if (in_string_) {
      in_string_ = escaped_ || c != '"';
      escaped_ = !escaped_ && c == '\\';
    } else if (c == '"') {
      in_string_ = true;
    } else if (c == '{' || c == '[') {
      if (++depth_ == 2) in_list_ = c == '[';
      if (depth_ != 3 || !in_list_) continue;
      keep_up_to(at);
      outline_ += "{}";
      in_pod_ = true;
    } else if ((c == '}' || c == ']') && --depth_ == 2 && in_pod_) {
      keep_up_to(at + 1);
      with_parsed(pod_, [this](JsonView pod) { read_pod(pod); });
      pod_.clear();
      in_pod_ = false;
    }
  }
  keep_up_to(bytes.size());
}

std::vector<VolumeFigure> SummaryReader::finish() && {
  with_parsed(outline_, [this](JsonView summary) { read_node(summary); });
  return std::move(figures_);
}

void SummaryReader::keep(std::string_view bytes) {
  std::string& part = in_pod_ ? pod_ : outline_;
  if (part.size() + bytes.size() > kMaxPartBytes) {
    throw std::runtime_error(std::format("the part about {} is larger than {} KiB",
                                         in_pod_ ? "one pod" : "the node", kMaxPartBytes / kKi));
  }
  part += bytes;
}

void SummaryReader::read_pod(JsonView pod) {
  pod["volume"].for_each_item([&](JsonView volume) {
    if (!is_wanted_(volume["name"].string())) return;
    const auto usage =
        Usage::of(bytes_in(volume["capacityBytes"]), bytes_in(volume["availableBytes"]));
    if (!usage) return;
    if (figures_.size() == kMaxVolumes) {
      throw std::runtime_error(std::format("it lists more than {} volumes", kMaxVolumes));
    }
    figures_.push_back({.namespace_name = checked_name(pod["podRef"]["namespace"]),
                        .pod = checked_name(pod["podRef"]["name"]),
                        .uid = checked_name(pod["podRef"]["uid"]),
                        .volume = checked_name(volume["name"]),
                        .usage = *usage,
                        .measured = time_in(volume["time"]),
                        .pod_started = time_in(pod["startTime"]),
                        .memory_limit = largest_limit_in(pod),
                        .is_on_disk = volume["pvcRef"].present()});
  });
}

void SummaryReader::read_node(JsonView summary) {
  const auto node = summary["node"];
  if (!node.is_object()) throw std::runtime_error("it says nothing of the node");
  summary["pods"].for_each_item([](JsonView pod) {
    if (!pod.is_object()) pod.fail("is not a list of pods");
  });
  const std::array disks = {bytes_in(node["fs"]["capacityBytes"]),
                            bytes_in(node["runtime"]["imageFs"]["capacityBytes"]),
                            bytes_in(node["runtime"]["containerFs"]["capacityBytes"])};
  const auto memory = memory_of(node);
  for (auto& figure : figures_) {
    const Bytes size = figure.usage.size;
    figure.node_memory = memory;
    figure.is_on_disk |= std::ranges::contains(disks, size) || (memory && size > *memory);
  }
}

}  // namespace shm_injector::cluster
