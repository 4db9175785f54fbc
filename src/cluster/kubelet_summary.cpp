#include "cluster/kubelet_summary.h"

#include <algorithm>
#include <array>
#include <format>
#include <limits>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "cluster/object_readers.h"
#include "shm_injector/text.h"

namespace shm_injector::cluster {
namespace {

/// A parser holds on to about twelve times the size of its largest input, so all readers share one.
void with_parsed(std::string_view text, const std::function<void(JsonView)>& read) {
  static std::mutex mutex;
  static JsonParser parser;
  const std::scoped_lock lock(mutex);
  const auto document = parser.parse(text);
  if (!document) throw std::runtime_error(document.error());
  read(*document);
}

std::optional<Bytes> bytes_in(JsonView number) { return parse_quantity(number.scalar_text()); }

std::string checked_name(JsonView value) {
  const auto name = value.string();
  if (name.empty() || name.size() > kMaxNameBytes || name.starts_with('.') ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") != std::string_view::npos) {
    value.fail("is not one that Kubernetes allows");
  }
  return std::string(name);
}

/// The memory limit of a container or pod, or the memory of a node. The summary gives only what is
/// used and what is left, and omits what is left if there is no limit.
std::optional<Bytes> memory_of(JsonView holder) {
  const Bytes left = bytes_in(holder["memory"]["availableBytes"]).value_or(-1);
  const Bytes taken = bytes_in(holder["memory"]["workingSetBytes"]).value_or(-1);
  if (left < 0 || taken < 0 || left > std::numeric_limits<Bytes>::max() - taken) return {};
  // A new pod may have used nothing yet, but two zeros mean that there is no figure.
  return left + taken > 0 ? std::optional(left + taken) : std::nullopt;
}

std::optional<Bytes> largest_limit_in(JsonView pod) {
  const auto of_pod = memory_of(pod);
  std::optional<Bytes> largest;
  pod["containers"].for_each_item(
      [&](JsonView container) { largest = std::max(largest, memory_of(container)); });
  return largest ? std::min(largest, of_pod) : of_pod;
}

/// Files in the volume are in the working set, but not in the resident set.
Bytes files_charged_to(JsonView holder) {
  const Bytes resident = std::max<Bytes>(bytes_in(holder["memory"]["rssBytes"]).value_or(0), 0);
  return std::max(bytes_in(holder["memory"]["workingSetBytes"]).value_or(0), resident) - resident;
}

/// Looks for restarts, and for files left by earlier runs. Such files stay charged to the pod, but
/// not to any running container.
void note_earlier_runs(JsonView pod, VolumeFigure& figure) {
  constexpr std::chrono::seconds kFirstBackOff{10};
  const Bytes used = figure.usage.used;
  Bytes unclaimed = std::max(files_charged_to(pod), used);
  bool predates_a_run = false;
  pod["containers"].for_each_item([&](JsonView container) {
    figure.process_memory =
        std::max(figure.process_memory, bytes_in(container["memory"]["rssBytes"]));
    unclaimed -= std::min(files_charged_to(container), unclaimed);
    const auto start = time_in(container["startTime"]);
    if (!start || !figure.pod_started || !figure.measured) return;
    if (*start - *figure.pod_started < kFirstBackOff || *figure.measured - *start > kTimeToSettle)
      return;
    figure.seems_to_restart = true;
    predates_a_run |= figure.measured < start && pod["containers"].item_count() == 1;
  });
  figure.left_over = predates_a_run ? used : std::min(unclaimed, used);
}

}  // namespace

SummaryReader::SummaryReader(std::function<bool(std::string_view)> is_wanted)
    : is_wanted_(std::move(is_wanted)),
      splitter_("pods", kMaxPartBytes, [this](const auto& piece) { take(piece); }) {}

void SummaryReader::feed(std::string_view bytes) {
  bytes_read_ += bytes.size();
  if (bytes_read_ > kMaxBytes) {
    throw std::runtime_error(std::format("it is larger than {} MiB", kMaxBytes / kMi));
  }
  splitter_.feed(bytes);
}

std::vector<VolumeFigure> SummaryReader::finish() && {
  splitter_.finish();
  with_parsed(outline_, [this](JsonView summary) { read_node(summary); });
  return std::move(figures_);
}

void SummaryReader::take(const ItemSplitter::Piece& piece) {
  if (!outline_.empty()) throw std::runtime_error("it holds more than one document");
  if (piece.is_item) {
    with_parsed(piece.text, [this](JsonView pod) { read_pod(pod); });
  } else {
    outline_ = piece.text;
  }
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
    note_earlier_runs(pod, figures_.back());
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
