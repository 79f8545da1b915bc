#pragma once

#include <span>
#include <string>
#include <vector>

#include "offline/occupancy.hpp"
#include "offline/replay_summary.hpp"
#include "report/json_writer.hpp"
#include "report/table.hpp"

namespace hoist::report {

/// One self-contained HTML page. Its sections are JSON, in the order in which they were added, and the scripts in
/// page/ draw them. A section that would be empty is left out.
class Page {
 public:
  struct Panel {
    std::string name;
    const offline::Occupancy* occupancy;
    std::string absence = "drained";  ///< what to call a node that the panel lacks
  };

  Page(std::string command, std::string summary) : command_(std::move(command)), summary_(std::move(summary)) {}

  /// `note` stands below the table.
  void add_table(std::string_view heading, const Table& table, std::string_view note = {});
  /// The same nodes in each panel, side by side. The page's search finds the nodes and pods of this section.
  void add_heat_map(std::string_view heading, std::span<const model::NodeSpec> nodes, std::span<const Panel> panels);
  void add_pending(std::string_view heading, std::span<const engine::Unschedulable> pending);
  void add_placements(std::string_view heading, std::span<const engine::Placement> placements);
  /// A tree for each subject, such as queues. `qualifier` follows its heading.
  void add_trees(std::span<const engine::Measure> measures, std::string_view qualifier = {});
  void add_curves(const offline::ReplaySummary& summary, std::span<const engine::ResourceUse> resources);
  /// All that there is to show of one run of the scheduler.
  void add_run(const offline::ScheduleResult& result, std::span<const model::NodeSpec> nodes,
               const offline::Occupancy& occupancy);

  /// What the result was worked out from. The page shows these at its top.
  void add_context(std::span<const std::string> inputs, std::span<const std::string> profiles,
                   std::span<const std::string> warnings);

  std::string html() const;

 private:
  void add(std::string_view type, std::string_view heading, const std::function<void(JsonWriter&)>& write_members);

  std::string command_;
  std::string summary_;
  std::string sections_;
};

}  // namespace hoist::report
