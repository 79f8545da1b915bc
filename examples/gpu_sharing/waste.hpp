#pragma once

#include <limits>

#include "mix.hpp"

/// A node's waste is the free GPU that pods like those of the mix could not use, in thousandths of a device. It has
/// three parts, and a pod goes where their sum grows least.
namespace gpu_sharing {

/// What is free of one device is lost to the pods that need a larger share.
inline double slivers(const Mix& mix, int free) { return free * mix.share.above(free); }

/// All that is free on a node is lost to the pods that need more idle devices than it has.
inline double scattered(const Mix& mix, int total_free, int idle) { return total_free * mix.idle_devices.above(idle); }

/// GPU is lost where cpu or memory would run out first.
inline double stranded(const Mix& mix, int total_free, int64_t cpu, int64_t memory) {
  return mix.cpu.stranded(total_free, cpu) + mix.memory.stranded(total_free, memory);
}

struct Choice {
  DeviceSet devices = 0;
  double growth = 0;  ///< of slivers and scattered GPU
};

/// Takes the cheapest device, as often as the pod needs one, and of equals the fullest. None if there is no room.
inline Choice choose_devices(const Mix& mix, const Devices& devices, const Demand& demand) {
  const std::span<const int> free = devices.free();
  const int total_left = devices.total_free() - demand.total();
  int idle = devices.idle();
  Choice choice{0, scattered(mix, total_left, idle) - scattered(mix, devices.total_free(), idle)};

  for (int taken = 0; taken < demand.count; ++taken) {
    const double one_less_idle = idle > 0 ? scattered(mix, total_left, idle - 1) - scattered(mix, total_left, idle) : 0;
    double least = std::numeric_limits<double>::infinity();
    int best = -1;
    for (int device = 0; device < devices.count(); ++device) {
      const int room = free[device];
      if (room < demand.share || (choice.devices >> device & 1U) != 0 || (best >= 0 && room == free[best])) continue;
      const double growth =
          slivers(mix, room - demand.share) - slivers(mix, room) + (room == whole ? one_less_idle : 0);
      if (growth > least || (growth == least && room > free[best])) continue;
      least = growth;
      best = device;
    }
    if (best < 0) return {};
    choice.devices |= DeviceSet{1} << best;
    choice.growth += least;
    idle -= int{free[best] == whole};
  }
  return choice;
}

/// How much the waste of a node with this much free `cpu` and `memory` grows if it takes the pod.
inline double waste_growth(const Mix& mix, const Devices& devices, int64_t cpu, int64_t memory, const Demand& demand) {
  const int free = devices.total_free();
  return choose_devices(mix, devices, demand).growth +
         stranded(mix, free - demand.total(), cpu - demand.cpu, memory - demand.memory) -
         stranded(mix, free, cpu, memory);
}

}  // namespace gpu_sharing
