#pragma once

#include "claims.hpp"

/// What a pod was given, and the annotation from which every instance of the plugin learns of that.
namespace hoist::devices {

inline constexpr std::string_view choices_key = "hoist.dev/devices";

/// One claim of a pod, with its devices.
struct Choice {
  Claim* claim = nullptr;
  Allocation allocation;
  bool is_new = false;       ///< this pod allocates the claim
  bool is_extended = false;  ///< the claim is made for this pod's extended resources
  const ClaimSpec* spec = nullptr;
};

/// Such as "train-gpu=gpu:gpu.example.com/n1/gpu-3,nic:nic.example.com/n1/eth0|share|bandwidth:10G;other=...". A plus
/// sign precedes the name of the claim for extended resources.
std::string format_choices(std::span<const Choice> choices);

/// Leaves out what is malformed, since the pod's owner can edit the annotation.
std::vector<Choice> parse_choices(std::string_view text, Value space, Cluster cluster, Claims& claims,
                                  Inventory& inventory);

/// An exact quantity.
std::string format_quantity(Milli amount);

}  // namespace hoist::devices
