#include "report/plan.hpp"

#include <array>
#include <cmath>
#include <ostream>

#include "report/schedule_json.hpp"
#include "report/schedule_table.hpp"
#include "report/text.hpp"

namespace hoist::report {
namespace {

using offline::planning::Plan;
using offline::planning::Price;
using offline::planning::price_unit;

double number(Price price) { return static_cast<double>(price) / price_unit; }

/// "1,234.50", or "0.0416" for a price that cents do not show well.
std::string money(Price price) {
  const Price step = price < price_unit && price % (price_unit / 100) != 0 ? price_unit / 10'000 : price_unit / 100;
  const Price rounded = (price + step / 2) / step * step;
  return figure(rounded / price_unit) + '.' + std::to_string((price_unit + rounded % price_unit) / step).substr(1);
}

std::string text_of(Value name) { return std::string(name.text()); }

size_t nodes_added(const Plan& plan) {
  size_t count = 0;
  for (const Plan::Addition& addition : plan.add) count += addition.nodes.size();
  return count;
}

Table addition_table(std::span<const Plan::Addition> additions) {
  Table table({{"ADD"}, {"NODES", right}, {"PRICE", right}, {"COST", right}, {"LIKE"}});
  for (const Plan::Addition& each : additions) {
    table.add({text_of(each.type), figure(each.nodes.size()), money(each.price),
               money(each.price * std::ssize(each.nodes)), text_of(each.like)});
  }
  return table;
}

Table removal_table(std::span<const Plan::Removal> removals) {
  Table table({{"TURN OFF"}, {"PRICE", right}, {"PODS TO MOVE", right}});
  for (const Plan::Removal& each : removals) table.add({text_of(each.node), money(each.price), figure(each.moves)});
  return table;
}

Table move_table(std::span<const Plan::Move> moves) {
  Table table({{"MOVE"}, {"FROM"}, {"TO"}});
  for (const Plan::Move& each : moves) table.add({each.pod.text(), text_of(each.from), text_of(each.to)});
  return table;
}

Table kept_table(std::span<const Plan::Kept> kept) {
  Table table({{"MUST STAY"}, {"BECAUSE"}});
  for (const Plan::Kept& each : kept) table.add({text_of(each.node), each.reason});
  return table;
}

template <class Row>
void write_table(std::ostream& out, const std::vector<Row>& rows, Table (*make)(std::span<const Row>),
                 std::string_view noun, Detail detail) {
  constexpr size_t usual_rows = 20;
  if (rows.empty()) return;
  const size_t shown = detail.limit(rows.size(), usual_rows);
  make(std::span(rows).first(shown)).write(out);
  write_left_out(out, shown, rows.size(), noun);
  out << '\n';
}

std::string what_to_add(const Plan& plan) {
  if (!plan.add.empty())
    return "Add " + counted(nodes_added(plan), "node") + ", at a cost of " + money(plan.cost) + '.';
  return plan.result.unschedulable.empty() ? "No new node is needed." : "No new node helps.";
}

std::string what_to_remove(const Plan& plan) {
  if (plan.remove.empty() && plan.add.empty()) return "No node can be turned off.";
  const size_t nodes = plan.nodes.size() - nodes_added(plan);
  std::string text = "Turn off " + figure(plan.remove.size()) + " of " + counted(nodes, "node");
  if (!plan.add.empty()) text += ", add " + figure(nodes_added(plan)) + ',';
  text += " and move " + counted(plan.moves.size(), "pod") + ". The cost goes from " + money(plan.cost_before) +
          " to " + money(plan.cost);
  if (plan.cost >= plan.cost_before) return text + '.';
  return text + ", which saves " + percent(number(plan.cost_before - plan.cost), number(plan.cost_before)) + '.';
}

std::string what_to_move(const Plan& plan) {
  if (!plan.result.unschedulable.empty()) return "No room was made.";
  const size_t count = plan.result.placements.size();
  const std::string fit =
      count == 1 ? plan.result.placements.front().pod.text() + " fits" : counted(count, "pod") + " fit";
  if (plan.moves.empty()) return fit + " without any move.";
  return fit + " after " + counted(plan.moves.size(), "move") + '.';
}

std::string summary(const Plan& plan) {
  if (plan.goal == Plan::Goal::make_room) return what_to_move(plan);
  std::string text = plan.goal == Plan::Goal::add ? what_to_add(plan) : what_to_remove(plan);
  if (const size_t unmet = plan.result.unschedulable.size(); unmet > 0)
    return text + " The plan fails " + counted(unmet, "pod") + '.';
  return plan.survives.empty() ? text : text + " The cluster can then lose any one " + plan.survives + '.';
}

/// How far the plan may be from the best, or nothing if that is beside the point.
std::string quality(const Plan& plan) {
  const std::string trials = " (" + counted(plan.trials, "trial") + ").";
  if (plan.goal == Plan::Goal::make_room) {
    if (plan.moves.empty()) return "";
    return plan.is_optimal ? "No fewer moves work with this profile" + trials
                           : "No plan can have fewer than " + counted(plan.least_moves, "move") + trials;
  }
  if (plan.goal == Plan::Goal::add && plan.add.empty()) return "";
  if (plan.cost <= plan.lower_bound) return "No plan can cost less" + trials;
  if (plan.is_optimal) return "No cheaper plan works with this profile" + trials;
  std::string text = "No plan can cost less than " + money(plan.lower_bound);
  if (plan.lower_bound == 0) return "A cheaper plan may exist" + trials;
  const double ratio = number(plan.cost) / number(plan.lower_bound);
  const auto tenths = static_cast<uint64_t>(std::ceil(ratio < 2 ? 1000 * (ratio - 1) : 10 * ratio));
  text += ", and this one is " + figure(tenths / 10) + '.' + figure(tenths % 10) +
          (ratio < 2 ? "% above that" : " times that");
  constexpr double far = 1.1;
  return text + trials + (ratio < far ? "" : " The bound ignores affinity and spread.");
}

void write_additions(JsonWriter& json, const Plan& plan) {
  json.key("add").array([&] {
    for (const Plan::Addition& addition : plan.add) {
      json.object([&] {
        json.key("type").value(addition.type.text());
        json.key("count").value(addition.nodes.size());
        json.key("price").value(number(addition.price));
        if (addition.like) json.key("like").value(addition.like.text());
        json.key("nodes").array([&] {
          for (const Value node : addition.nodes) json.value(node.text());
        });
      });
    }
  });
}

void write_removals(JsonWriter& json, const Plan& plan) {
  json.key("remove").array([&] {
    for (const Plan::Removal& removal : plan.remove) json.value(removal.node.text());
  });
  json.key("kept").array([&] {
    for (const Plan::Kept& kept : plan.kept) {
      json.object([&] {
        json.key("node").value(kept.node.text());
        json.key("reason").value(kept.reason);
      });
    }
  });
  json.key("cost_before").value(number(plan.cost_before));
  json.key("saving").value(number(plan.cost_before - plan.cost));
}

void write_moves(JsonWriter& json, const Plan& plan) {
  json.key("moves").array([&] {
    for (const Plan::Move& move : plan.moves) {
      json.object([&] {
        json.key("pod").value(move.pod.text());
        json.key("from").value(move.from.text());
        json.key("to").value(move.to.text());
      });
    }
  });
  json.key("already_pending").value(plan.left_out.size());
}

}  // namespace

void write_members(JsonWriter& json, const Plan& plan) {
  if (plan.goal == Plan::Goal::make_room) {
    json.key("lower_bound").value(plan.least_moves);
  } else {
    write_additions(json, plan);
    json.key("cost").value(number(plan.cost));
    json.key("lower_bound").value(number(plan.lower_bound));
  }
  if (plan.goal == Plan::Goal::shrink) write_removals(json, plan);
  if (plan.goal != Plan::Goal::add) write_moves(json, plan);
  json.key("optimal").value(plan.is_optimal);
  json.key("trials").value(plan.trials);
  write_members(json, plan.result);
}

void write_tables(std::ostream& out, const Plan& plan, Detail detail) {
  write_table(out, plan.remove, removal_table, "node", detail);
  write_table(out, plan.add, addition_table, "type", detail);
  write_table(out, plan.moves, move_table, "move", detail);
  write_table(out, plan.kept, kept_table, "node", detail);
  if (plan.goal == Plan::Goal::make_room || (plan.goal == Plan::Goal::add && detail.all))
    write_placements(out, plan.result.placements, detail);
  if (plan.goal != Plan::Goal::make_room) write_resources(out, plan.result.resources);
  write_pending(out, plan.result.unschedulable, detail);
  out << printable(summary(plan)) << '\n';
  if (const std::string line = quality(plan); !line.empty()) out << line << '\n';
}

Page make_page(const Plan& plan, const offline::Occupancy& before, const offline::Occupancy& after) {
  constexpr size_t most_moves = 100'000;
  const std::string line = quality(plan);
  Page page("plan", summary(plan) + (line.empty() ? "" : " ") + line);
  page.add_table("Nodes to add", addition_table(plan.add));
  page.add_table("Nodes to turn off", removal_table(plan.remove));
  page.add_pending("Pods that the plan fails", plan.result.unschedulable);
  const std::array<Page::Panel, 2> panels{{{"now", &before, "not added yet"}, {"planned", &after, "turned off"}}};
  page.add_heat_map("Nodes", plan.nodes, panels);
  page.add_table("Nodes that must stay", kept_table(plan.kept));
  page.add_table("Moves", move_table(std::span(plan.moves).first(std::min(plan.moves.size(), most_moves))),
                 plan.moves.size() > most_moves ? "The first " + figure(most_moves) + ". -o json lists all." : "");
  if (plan.goal != Plan::Goal::shrink) page.add_placements("Placements", plan.result.placements);
  return page;
}

}  // namespace hoist::report
