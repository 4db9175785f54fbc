#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "shm_injector/workload.h"

/// Where NVIDIA's device plugin shares GPUs by MPS, it gives each pod a /dev/shm that CUDA needs,
/// and which a volume would hide.
namespace shm_injector::mps {

/// A node that has any one of these labels uses MPS.
inline constexpr std::array<std::pair<std::string_view, std::string_view>, 2> kNodeLabels = {
    {{"nvidia.com/mps.capable", "true"}, {"nvidia.com/gpu.sharing-strategy", "mps"}}};

/// The names under which an MPS node offers its GPUs.
inline constexpr std::array<std::string_view, 2> kResources = {"nvidia.com/gpu",
                                                               "nvidia.com/gpu.shared"};

/// Whether the pod asks for one of `kResources`, and no container asks for more than one GPU, which
/// is all that MPS grants.
bool could_serve(const Workload& workload);

struct Taint {
  std::string key;
  std::string value;
  std::string effect;
};

/// A node with one of `kNodeLabels`.
struct Node {
  std::string name;
  StringMap labels;
  std::vector<Taint> taints;
  std::vector<std::string_view> resources;  ///< Which of `kResources` the node offers at present.
};

/// The MPS nodes of one cluster. Most labels are the same on many nodes, so each label, and each
/// set of shared labels, is stored only once.
class Nodes {
 public:
  Nodes() = default;
  Nodes(Nodes&&) = default;
  Nodes& operator=(Nodes&&) = default;

  /// Replaces any node of that name.
  void put(Node node);
  void erase(std::string_view name);
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }

  /// The name of an MPS node on which the pod could get a GPU, or an empty string.
  [[nodiscard]] std::string find_for(const Workload& workload) const;

 private:
  using LabelUses = std::map<std::pair<std::string, std::string>, std::size_t>;

  using Labels = std::vector<LabelUses::value_type*>;  ///< Sorted by key.
  using SetUses = std::map<Labels, std::size_t>;

  struct StoredNode {
    /// The labels that some other node already had when this node was added.
    SetUses::iterator common;
    Labels own;
    std::vector<Taint> taints;
    std::vector<std::string_view> resources;

    [[nodiscard]] bool meets(const LabelSelector& selector, std::string_view name) const;
  };

  LabelUses label_uses_;
  SetUses set_uses_;
  std::map<std::string, StoredNode, std::less<>> nodes_;
};

}  // namespace shm_injector::mps
