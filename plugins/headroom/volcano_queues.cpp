#include "volcano_queues.hpp"

#include <algorithm>
#include <stdexcept>

namespace hoist::headroom {
namespace {

constexpr size_t max_depth = 32;

/// Whether a field has the value that Volcano's API gives it by default, and so asks for nothing.
bool is_default(std::string_view key, Value value) {
  if (value.is_object() || value.is_array()) return value.empty();
  if (key == "weight") return value.integer() == 1;
  if (key == "priority") return value.integer() == 0;
  return value.text().empty() || (key == "dequeueStrategy" && value == "traverse");
}

std::vector<std::string> unenforced_fields(Value fields) {
  std::vector<std::string> warnings;
  for (const auto [key, value] : fields["spec"].members()) {
    if (key == "parent" || key == "capability" || key == "deserved" || key == "guarantee" || key == "reclaimable")
      continue;
    if (is_default(key.text(), value)) continue;
    warnings.push_back("spec." + std::string(key.text()) + " is not enforced");
    if (key == "weight") warnings.back() += ": give the queue its share as spec.deserved";
  }
  for (const auto [key, value] : fields["spec"]["guarantee"].members()) {
    if (value.is_object() && value.empty()) continue;
    warnings.push_back("spec.guarantee." + std::string(key.text()) + " is not enforced");
    if (key == "resource") warnings.back() += " in full: other queues may borrow it until this queue reclaims it";
  }
  for (const Member annotation : fields["metadata"]["annotations"].members()) {
    warnings.push_back("the annotation " + std::string(annotation.key.text()) + " is not enforced: use spec.parent");
  }
  if (const Value state = fields["status"]["state"]; state == "Closed" || state == "Closing") {
    warnings.push_back("status.state " + std::string(state.text()) + " is not enforced: the queue still takes pods");
  }
  return warnings;
}

/// Lowers each amount to its bound, if it has one. Returns true if any amount was lowered.
bool clamp_to(Amounts& amounts, const Amounts& bounds) {
  bool lowered = false;
  for (Amount& each : amounts) {
    const Amount* bound = find(bounds, each.resource);
    if (bound == nullptr || each.amount <= bound->amount) continue;
    each.amount = bound->amount;
    lowered = true;
  }
  return lowered;
}

}  // namespace

class VolcanoQueues::Builder {
 public:
  explicit Builder(const std::map<std::string_view, Spec>& queues) : queues_(queues) {}

  Config build() {
    config_.origin = "Volcano's Queues";
    for (const auto& [name, spec] : queues_) {
      if (name != "root") children_[parent_of(name, spec)].push_back(name);
    }
    if (!queues_.contains("default")) children_["root"].emplace_back("default");
    add("root", 0, "");
    return std::move(config_);
  }

 private:
  /// Volcano creates root and default itself, so files often leave them out.
  const Spec& spec_of(std::string_view name) const {
    const auto found = queues_.find(name);
    return found != queues_.end() ? found->second : unlimited_;
  }

  void warn(std::string_view name, const std::string& text) {
    config_.warnings.push_back("Queue " + std::string(name) + ": " + text);
  }

  std::string_view parent_of(std::string_view name, const Spec& spec) {
    if (spec.parent != "root" && spec.parent != "default" && !queues_.contains(spec.parent)) {
      warn(name, "its parent " + std::string(spec.parent) + " does not exist, so it is put under root");
      return "root";
    }
    std::string_view above = spec.parent;
    for (size_t depth = 1; above != "root" && depth < max_depth; ++depth) above = spec_of(above).parent;
    if (above == "root") return spec.parent;
    warn(name,
         "its parents form a cycle or are more than " + std::to_string(max_depth) + " deep, so it is put under root");
    return "root";
  }

  void add(std::string_view name, size_t parent, std::string fault) {
    const Spec& spec = spec_of(name);
    const size_t number = config_.queues.size();
    const std::vector<std::string_view>& children = children_[name];
    for (const std::string& warning : spec.warnings) warn(name, warning);
    if (!spec.fault.empty()) fault = "Volcano's Queue " + std::string(name) + " is invalid: " + spec.fault;

    QueueConfig queue{number == 0 ? "root" : config_.queues[parent].path + "." + without_dots(name), parent,
                      !children.empty(), settings_of(name, parent)};
    config_.by_path.emplace(queue.path, number);
    VolcanoQueue& target = config_.volcano_queues[name] = {queue.path, fault};
    if (queue.is_parent && fault.empty())
      target.refusal = "Volcano's Queue " + std::string(name) + " is a parent, and takes no pods";
    config_.queues.push_back(std::move(queue));

    for (const std::string_view child : children) add(child, number, fault);
    if (number != 0) check_guarantees(name, children);
  }

  Settings settings_of(std::string_view name, size_t parent) {
    const Spec& spec = spec_of(name);
    // Root has no sibling to reclaim from or to be protected from. So only its capability matters.
    if (name == "root") return {.max = spec.max};
    Settings settings{spec.guaranteed, spec.max, 0, config_.queues[parent].settings.policy.inherited()};
    settings.policy.never_victim = settings.policy.never_victim || !spec.reclaimable;
    if (clamp_to(settings.guaranteed, spec.max)) warn(name, "it deserves more than its capability, which is its limit");
    for (size_t above = parent;; above = config_.queues[above].parent) {
      clamp_to(settings.max, config_.queues[above].settings.max);
      clamp_to(settings.guaranteed, config_.queues[above].settings.max);
      if (above == 0) return settings;
    }
  }

  void check_guarantees(std::string_view name, const std::vector<std::string_view>& children) {
    Totals below;
    for (const std::string_view child : children) below.add(spec_of(child).guaranteed, 1);
    const auto exceeded = [&](const Amount& own) { return below[own.resource] > own.amount; };
    if (std::ranges::any_of(spec_of(name).guaranteed, exceeded) || std::ranges::any_of(spec_of(name).max, exceeded)) {
      warn(name, "its children together deserve more than it has, so they cannot all get their share");
    }
  }

  const std::map<std::string_view, Spec>& queues_;
  const Spec unlimited_{};
  std::map<std::string_view, std::vector<std::string_view>> children_;
  Config config_;
};

VolcanoQueues::VolcanoQueues(Setup& setup, ResourceNames& names) : names_(names) {
  setup.declare_object_fields(
      volcano_api, "Queue", {"spec", "status.state", CreationTime::path, "metadata.annotations[volcano.sh/hierarchy]"});
}

std::string VolcanoQueues::set(std::string_view name, Value fields) {
  if (!fields) {
    queues_.erase(name);
    config_.reset();
    return {};
  }
  try {
    Spec spec = read(fields);
    queues_.insert_or_assign(name, std::move(spec));
    config_.reset();
    return {};
  } catch (const std::invalid_argument& fault) {
    const auto known = queues_.find(name);
    if (known == queues_.end() || !known->second.fault.empty()) {
      queues_.insert_or_assign(name, Spec{.fault = fault.what()});
      config_.reset();
    }
    return fault.what();
  }
}

bool VolcanoQueues::has_quota_before(CreationTime time) const {
  return std::ranges::any_of(queues_, [time](const auto& entry) {
    const Spec& spec = entry.second;
    return entry.first != "root" && spec.created < time && !(spec.max.empty() && spec.guaranteed.empty());
  });
}

std::shared_ptr<const Config> VolcanoQueues::config() {
  if (!config_) config_ = std::make_shared<const Config>(Builder(queues_).build());
  return config_;
}

VolcanoQueues::Spec VolcanoQueues::read(Value fields) {
  const Argument given(fields["spec"], "spec");
  Spec spec{.guaranteed = read_resources(given["deserved"]),
            .max = read_resources(given["capability"]),
            .reclaimable = given["reclaimable"].boolean(true),
            .created = CreationTime(fields),
            .warnings = unenforced_fields(fields)};
  if (const std::string_view parent = given["parent"].string(); !parent.empty()) spec.parent = parent;

  for (const Amount& floor : read_resources(given["guarantee"]["resource"])) {
    const auto deserved = std::ranges::find(spec.guaranteed, floor.resource, &Amount::resource);
    if (deserved == spec.guaranteed.end()) {
      spec.guaranteed.push_back(floor);
    } else {
      deserved->amount = std::max(deserved->amount, floor.amount);
    }
  }
  std::erase_if(spec.guaranteed, [](const Amount& each) { return each.amount == 0; });
  // To Volcano, a capability of 0 cpu or memory is no limit. For any other resource, 0 forbids it.
  std::erase_if(spec.max, [this](const Amount& each) {
    return each.amount == 0 && (names_[each.resource] == "cpu" || names_[each.resource] == "memory");
  });
  for (const Amount& each : spec.max) {
    const std::string_view resource = names_[each.resource].text();
    if (!can_be_requested(resource))
      spec.warnings.push_back(limits_nothing("spec.capability." + std::string(resource)));
  }
  return spec;
}

Amounts VolcanoQueues::read_resources(const Argument& list) {
  if (!list.value().is_object()) list.only({});
  Amounts amounts;
  for (const auto [name, text] : list.value().members()) {
    const auto quantity = parse_quantity(text.text());
    if (!quantity || *quantity < 0) {
      list[name.text()].fail('"' + std::string(text.text()) + "\" is not a quantity of 0 or more");
    }
    amounts.push_back({names_.number(name), to_amount(name.text(), *quantity)});
  }
  return amounts;
}

}  // namespace hoist::headroom
