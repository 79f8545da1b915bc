#pragma once

#include <iosfwd>
#include <span>

#include "offline/schedule.hpp"
#include "report/table.hpp"

namespace hoist::report {

/// All the sections below, and a closing summary.
void write_tables(std::ostream& out, const offline::ScheduleResult& result, Detail detail);

/// Each section ends with an empty line, and writes nothing if it has no rows.
void write_placements(std::ostream& out, std::span<const engine::Placement> placements, Detail detail);
void write_evictions(std::ostream& out, std::span<const engine::PodName> evictions, Detail detail);
void write_resources(std::ostream& out, std::span<const engine::ResourceUse> resources);
/// A table for each subject, such as queues, with a column for each quantity.
void write_measures(std::ostream& out, std::span<const engine::Measure> measures, Detail detail);
/// Grouped by message, the largest group first.
void write_pending(std::ostream& out, std::span<const engine::Unschedulable> pending, Detail detail);
void write_plugin_times(std::ostream& out, const offline::ScheduleResult& result);

/// Parts of those sections, for other tables and for pages.
Table placement_table(std::span<const engine::Placement> placements, Detail detail);
Table eviction_table(std::span<const engine::PodName> evictions);
/// "Placed 3 of 4 pods on 3 nodes; 1 stays pending."
std::string outcome(const offline::ScheduleResult& result);

struct PendingGroup {
  std::string_view message;
  std::string_view rejection;
  std::vector<engine::PodName> pods;
};
/// The largest first.
std::vector<PendingGroup> group_by_message(std::span<const engine::Unschedulable> pending);

/// "a/b, a/c and 3 more".
std::string pod_listing(std::span<const engine::PodName> pods, Detail detail);

/// A table for each list of what one pod gets on its node.
void write_details(std::ostream& out, std::span<const engine::Detail> details, size_t indent);

}  // namespace hoist::report
