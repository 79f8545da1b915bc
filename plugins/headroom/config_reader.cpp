#include "config.hpp"
#include "config_scalars.hpp"

namespace hoist::headroom {
namespace {

class Reader {
 public:
  Reader(Cluster cluster, ResourceNames& names) : cluster_(cluster), names_(names) {}

  Config read(Value document) {
    const Argument partition = choose_partition(document);
    partition.only({"name", "queues", "placementrules", "limits", "preemption", "nodesortpolicy", "userresolver",
                    "usergroupresolver", "statedumpfilepath"});
    for (const char* key : {"nodesortpolicy", "userresolver", "usergroupresolver", "statedumpfilepath"}) {
      not_enforced(partition[key]);
    }
    config_.preemption =
        boolean_of(partition["preemption"].only({"enabled", "quotapreemptionenabled"})["enabled"], true);
    not_enforced(partition["preemption"]["quotapreemptionenabled"]);

    const std::vector<Argument> top = partition["queues"].required().items();
    if (top.size() == 1 && lower_case(top[0]["name"].string()) == "root") {
      read_queue(top[0].value(), "root", 0);
    } else {
      read_queue({}, "root", 0);
      read_children(partition["queues"], 0);
    }
    read_limits(partition["limits"], config_.queues[0].limits);
    for (const Argument& rule : partition["placementrules"].items()) config_.rules.push_back(read_rule(rule));
    if (config_.rules.empty()) config_.rules.emplace_back();
    return std::move(config_);
  }

 private:
  void not_enforced(const Argument& setting, const std::string& detail = "") {
    if (setting) config_.warnings.push_back(setting.path() + " is not enforced" + detail);
  }

  Argument choose_partition(Value document) {
    Argument(document, "the queue tree").required().only({"partitions", "checksum"});
    const Argument list(document["partitions"], "partitions");
    const std::vector<Argument> all = list.required().items();
    if (all.empty()) list.fail("is empty");
    auto chosen = std::ranges::find_if(all, [](const Argument& each) { return each["name"].string() == "default"; });
    if (chosen == all.end()) chosen = all.begin();
    for (const Argument& other : all) {
      if (&other != &*chosen) not_enforced(other, ": a cluster has one partition");
    }
    return *chosen;
  }

  void read_queue(Value value, const std::string& path, size_t parent) {
    const Argument queue(value, "queue " + path);
    const auto field = [&](const char* key) { return Argument(value[key], queue.path() + ": " + key); };
    queue.only({"name", "parent", "resources", "maxapplications", "properties", "adminacl", "submitacl",
                "childtemplate", "queues", "limits"});
    const size_t number = config_.queues.size();
    if (!config_.by_path.emplace(path, number).second) queue.fail("is defined twice");
    for (const char* key : {"submitacl", "adminacl"}) {
      if (field(key).string() != "*") not_enforced(field(key), ": anyone may use any queue");
    }

    const bool is_root = number == 0;
    QueueConfig made{path, parent, boolean_of(field("parent"), false) || is_root || !value["queues"].empty()};
    made.settings = read_settings(field, is_root ? Policy() : config_.queues[parent].settings.policy);
    if (!is_root) made.child_template = config_.queues[parent].child_template;
    if (const Argument pattern = field("childtemplate")) {
      pattern.only({"resources", "maxapplications", "properties"});
      made.child_template = std::make_shared<Settings>(
          read_settings([&](const char* key) { return pattern[key]; }, made.settings.policy));
    }
    read_limits(field("limits"), made.limits);
    config_.queues.push_back(std::move(made));
    read_children(field("queues"), number);
  }

  void read_children(const Argument& list, size_t parent) {
    for (const Argument& child : list.items()) {
      const std::string_view name = child["name"].required().string();
      if (!is_queue_name(name)) child["name"].fail(in_quotes(name) + " must be 1 to 64 letters, digits or _:#/@-");
      read_queue(child.value(), config_.queues[parent].path + "." + lower_case(name), parent);
    }
  }

  Settings read_settings(const std::function<Argument(const char*)>& field, const Policy& above) {
    const Argument resources = field("resources").only({"guaranteed", "max"});
    return {read_resources(resources["guaranteed"]), read_max(resources["max"]),
            integer_of(field("maxapplications"), cluster_, 0, max_amount),
            read_policy(field("properties"), above.inherited())};
  }

  Amounts read_max(const Argument& list) {
    Amounts amounts = read_resources(list);
    if (amounts.empty() && !list.value().empty()) not_enforced(list, ": a list of only zeros counts as no limit");
    return amounts;
  }

  /// As in YuniKorn, a list in which every amount is zero counts as absent.
  Amounts read_resources(const Argument& list) {
    if (!list.value().is_object()) list.only({});
    Amounts amounts;
    for (const Member member : list.value().members()) {
      const Argument given = list[member.key.text()];
      const Milli quantity = quantity_of(given, cluster_, config_.warnings);
      const Value name = member.key == "vcore" ? cluster_.string("cpu") : member.key;
      if (!can_be_requested(name.text())) config_.warnings.push_back(limits_nothing(given.path()));
      const uint32_t resource = names_.number(name);
      if (find(amounts, resource) != nullptr) list.fail("vcore and cpu are the same resource");
      amounts.push_back({resource, to_amount(name.text(), quantity)});
    }
    if (std::ranges::all_of(amounts, [](const Amount& each) { return each.amount == 0; })) amounts.clear();
    return amounts;
  }

  /// As in YuniKorn, a property with a bad value has its default. Refusing the tree for it would put quotas at risk.
  Policy read_policy(const Argument& properties, Policy policy) {
    if (!properties.value().is_object()) properties.only({});
    for (const Member member : properties.value().members()) {
      const std::string_view key = member.key.text();
      try {
        read_property(key, properties[key], policy);
      } catch (const std::invalid_argument& fault) {
        config_.warnings.push_back(std::string(fault.what()) + " (the default applies)");
        read_property(key, Argument({}, ""), policy);
      }
    }
    return policy;
  }

  /// An absent `setting` gives the property's default.
  void read_property(std::string_view key, const Argument& setting, Policy& policy) {
    if (key == "application.sort.policy" && setting.value() == "stateaware") {
      not_enforced(setting, ": stateaware sorts as fifo does");
      policy.fair = false;
    } else if (key == "application.sort.policy") {
      policy.fair = choice_of(setting, {"fifo", "fair"}) == 1;
    } else if (key == "application.sort.priority") {
      policy.priority_first = choice_of(setting, {"enabled", "disabled"}) == 0;
    } else if (key == "priority.policy") {
      policy.priority_fence = choice_of(setting, {"default", "fence"}) == 1;
    } else if (key == "priority.offset") {
      policy.priority_offset = static_cast<int32_t>(integer_of(setting, cluster_, INT32_MIN, INT32_MAX));
    } else if (key == "preemption.policy") {
      const size_t chosen = choice_of(setting, {"default", "fence", "disabled"});
      policy.preemption_fence = chosen == 1;
      policy.never_victim = policy.never_victim || chosen == 2;
    } else if (key == "preemption.delay") {
      policy.delay = setting ? duration_of(setting) : Policy().delay;
    } else {
      not_enforced(setting);
    }
  }

  void read_limits(const Argument& list, std::vector<Limit>& limits) {
    for (const Argument& entry : list.items()) {
      entry.only({"limit", "users", "groups", "maxresources", "maxapplications"});
      Limit limit{texts_of(entry["users"]), texts_of(entry["groups"]), read_max(entry["maxresources"]),
                  integer_of(entry["maxapplications"], cluster_, 0, max_amount)};
      if (limit.users.empty() && limit.groups.empty()) entry.fail("names no users and no groups");
      if (limit.max.empty() && limit.max_applications == 0) entry.fail("needs maxresources or maxapplications above 0");
      limits.push_back(std::move(limit));
    }
  }

  Rule read_rule(const Argument& entry) {
    entry.only({"name", "create", "value", "parent", "filter"});
    Rule rule{Rule::Type(choice_of(entry["name"].required(), {"provided", "user", "fixed", "tag"})),
              boolean_of(entry["create"], false), std::string(entry["value"].string())};
    if (rule.value.empty() && (rule.type == Rule::Type::fixed || rule.type == Rule::Type::tag)) {
      entry["value"].fail("is missing");
    }
    if (rule.type == Rule::Type::tag && rule.value.starts_with("namespace.")) {
      not_enforced(entry, ": the tag " + rule.value + " comes from a namespace's annotations, which are not read");
    }
    if (entry["parent"]) rule.parent = std::make_shared<Rule>(read_rule(entry["parent"]));
    const Argument filter = entry["filter"].only({"type", "users", "groups"});
    rule.denies = choice_of(filter["type"], {"allow", "deny"}) == 1;
    rule.users = matcher_of(filter["users"]);
    rule.groups = matcher_of(filter["groups"]);
    return rule;
  }

  Cluster cluster_;
  ResourceNames& names_;
  Config config_;
};

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return lower;
}

bool is_queue_name(std::string_view name) {
  const auto allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_:#/@-").find(static_cast<char>(letter)) != std::string::npos;
  };
  return !name.empty() && name.size() <= 64 && std::ranges::all_of(name, allowed);
}

std::string without_dots(std::string_view name) {
  std::string flat;
  for (const char letter : name) flat += letter == '.' ? "_dot_" : std::string_view(&letter, 1);
  return flat;
}

Config read_config(Value document, Cluster cluster, ResourceNames& names) {
  Config config = Reader(cluster, names).read(document);
  check_config(config, names);
  return config;
}

}  // namespace hoist::headroom
