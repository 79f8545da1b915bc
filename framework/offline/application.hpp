#pragma once

#include <hoist/constraint_language.hpp>
#include <string>
#include <vector>

#include "model/field_set.hpp"
#include "model/snapshot.hpp"
#include "model/value_pool.hpp"

namespace hoist::offline {

/// Pods that a specification describes, in the namespace `default`.
struct Application {
  std::vector<placement::Entry> entries;
  std::string id;
  std::string queue;  ///< may be empty
  std::string cpu;    ///< of each pod, as a quantity
  std::string memory;
};

/// Some plugin would read the pods' constraints.
bool reads_constraints(const model::Interest& interest);

/// Adds the pods, as TAG-0, TAG-1 and so on. Entries with one tag share its numbers.
void add_application(model::Snapshot& snapshot, const Application& application, model::ValuePool& pool,
                     const model::Interest& interest);

}  // namespace hoist::offline
