#pragma once

#include <optional>

#include "inspect/specimen.hpp"
#include "inspect/transcript.hpp"

namespace hoist::inspect {

/// A plugin under test.
struct Subject {
  model::ValuePool& pool;
  loader::PluginConfig plugin;
  engine::Options options;  ///< with the inputs that it reads
  bool plans_batches = false;
};

/// The one respect in which a run differs from the plain one. A correct plugin answers the same in all.
enum class Twist {
  none,
  undone_events,  ///< pods, reservations and nodes also come and go at once, and trials are run
  cache,          ///< the host caches what the plugin says that it may
};

/// Loads the specimen into a new scheduler, makes changes that follow from its seed, and asks about each sample pod
/// between them.
Transcript play_history(const Subject& subject, const Specimen& specimen, Twist twist);

struct Cost {
  size_t nodes = 0;
  double median_ns = 0;  ///< for each node, over the samples that needed its Filter or Score
  double most_ns = 0;
};

/// The plugin's time in an attempt without caches, on a specimen that is grown if it is small. Nothing if no sample
/// needed its Filter or Score.
std::optional<Cost> measure_cost(const Subject& subject, Specimen specimen);

}  // namespace hoist::inspect
