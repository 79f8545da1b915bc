#include <regex.h>

#include <array>
#include <hoist/argument.hpp>
#include <hoist/requests.hpp>

#include "config.hpp"

namespace hoist::headroom {
namespace {

std::string quoted(std::string_view text) { return '"' + std::string(text) + '"'; }

/// YAML reads `name: 2024` as a number, and people mean the text.
std::string text_of(const Argument& scalar) {
  if (scalar.value().is_array() || scalar.value().is_object()) scalar.string();
  return std::string(scalar.value().text());
}

std::vector<std::string> texts_of(const Argument& list) {
  std::vector<std::string> texts;
  for (const Argument& item : list.items()) texts.push_back(text_of(item));
  return texts;
}

size_t choice_of(const Argument& setting, std::initializer_list<std::string_view> choices) {
  const auto* found = std::find(choices.begin(), choices.end(), lower_case(text_of(setting)));
  return found != choices.end() ? found - choices.begin() : setting.choice(choices);
}

/// Parses a duration as Go writes it: "30s", "1m30s", "1.5h".
Time duration_of(const Argument& setting) {
  constexpr std::array<std::pair<std::string_view, double>, 6> units{
      {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}}};
  constexpr double longest = 1e18;
  const std::string text = text_of(setting);
  if (text == "0") return 0;
  double sum = 0;
  std::string_view rest = text;
  do {
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789."));
    rest.remove_prefix(digits.size());
    const auto* unit = std::ranges::find_if(units, [&](const auto& each) { return rest.starts_with(each.first); });
    const auto number = parse_number<double>(digits);
    if (!number || unit == units.end()) setting.fail(quoted(text) + " is not a duration, such as 30s or 1m30s");
    sum += *number * unit->second;
    rest.remove_prefix(unit->first.size());
  } while (!rest.empty());
  return static_cast<Time>(std::min(sum, longest));
}

/// A list of names, or a single regular expression.
Rule::Matcher matcher_of(const Argument& list) {
  std::vector<std::string> names = texts_of(list);
  if (names.empty()) return {};
  if (names.size() > 1 || names[0].find_first_of("^$*+?()[{|\\") == std::string::npos) {
    return [names = std::move(names)](const std::string& name) { return std::ranges::count(names, name) > 0; };
  }
  auto compiled = std::make_unique<regex_t>();
  if (regcomp(compiled.get(), names[0].c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
    list.fail(quoted(names[0]) + " is not a regular expression");
  }
  const std::shared_ptr<regex_t> pattern(compiled.release(), [](regex_t* done) {
    regfree(done);
    std::default_delete<regex_t>()(done);
  });
  return [pattern](const std::string& name) { return regexec(pattern.get(), name.c_str(), 0, nullptr, 0) == 0; };
}

class Reader {
 public:
  Reader(Cluster cluster, ResourceNames& names, std::vector<std::string>& warnings)
      : cluster_(cluster), names_(names), warnings_(warnings) {}

  Config read(Value document) {
    const Argument partition = choose_partition(document);
    partition.only({"name", "queues", "placementrules", "limits", "preemption", "nodesortpolicy", "userresolver",
                    "usergroupresolver", "statedumpfilepath"});
    for (const char* key : {"nodesortpolicy", "userresolver", "usergroupresolver", "statedumpfilepath"}) {
      not_enforced(partition[key]);
    }
    config_.preemption = partition["preemption"].only({"enabled", "quotapreemptionenabled"})["enabled"].boolean(true);
    not_enforced(partition["preemption"]["quotapreemptionenabled"]);

    const std::vector<Argument> top = partition["queues"].required().items();
    if (top.size() == 1 && lower_case(text_of(top[0]["name"])) == "root") {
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
    if (setting) warnings_.push_back(setting.path() + " is not enforced" + detail);
  }

  Argument choose_partition(Value document) {
    Argument(document, "the queue tree").required().only({"partitions", "checksum"});
    const Argument list(document["partitions"], "partitions");
    const std::vector<Argument> all = list.required().items();
    if (all.empty()) list.fail("is empty");
    auto chosen = std::ranges::find_if(all, [](const Argument& each) { return text_of(each["name"]) == "default"; });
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
      if (text_of(field(key)) != "*") not_enforced(field(key), ": anyone may use any queue");
    }

    const bool is_root = number == 0;
    QueueConfig made{path, parent, field("parent").boolean(false) || is_root || !value["queues"].empty()};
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
      const std::string name = text_of(child["name"].required());
      if (child["name"].value().is_boolean()) child["name"].fail("YAML reads it as " + name + ", so it needs quotes");
      if (!is_queue_name(name)) child["name"].fail(quoted(name) + " must be 1 to 64 letters, digits or _:#/@-");
      read_queue(child.value(), config_.queues[parent].path + "." + lower_case(name), parent);
    }
  }

  Settings read_settings(const std::function<Argument(const char*)>& field, const Policy& above) {
    const Argument resources = field("resources").only({"guaranteed", "max"});
    return {read_resources(resources["guaranteed"]), read_resources(resources["max"]),
            field("maxapplications").integer(0, 0, max_amount), read_policy(field("properties"), above.inherited())};
  }

  /// As in YuniKorn, a list in which every amount is zero counts as absent.
  Amounts read_resources(const Argument& list) {
    if (!list.value().is_object()) list.only({});
    Amounts amounts;
    for (const Member member : list.value().members()) {
      const Argument given = list[member.key.text()];
      const std::string text = text_of(given);
      const auto quantity = parse_quantity(text);
      if (!quantity || *quantity < 0) given.fail(quoted(text) + " is not a quantity of 0 or more");
      const Value name = member.key == "vcore" ? cluster_.string("cpu") : member.key;
      if (name != "pods" && !is_resource_name(name.text())) {
        warnings_.push_back(given.path() + " limits nothing, unless pods ask for a resource of that very name");
      }
      const uint32_t resource = names_.number(name);
      if (find(amounts, resource) != nullptr) list.fail("vcore and cpu are the same resource");
      amounts.push_back({resource, to_amount(name.text(), *quantity)});
    }
    if (std::ranges::all_of(amounts, [](const Amount& each) { return each.amount == 0; })) amounts.clear();
    return amounts;
  }

  Policy read_policy(const Argument& properties, Policy policy) {
    if (!properties.value().is_object()) properties.only({});
    for (const Member member : properties.value().members()) {
      const Argument setting = properties[member.key.text()];
      if (member.key == "application.sort.policy" && setting.value() == "stateaware") {
        not_enforced(setting, ": stateaware sorts as fifo does");
        policy.fair = false;
      } else if (member.key == "application.sort.policy") {
        policy.fair = choice_of(setting, {"fifo", "fair"}) == 1;
      } else if (member.key == "application.sort.priority") {
        policy.priority_first = choice_of(setting, {"enabled", "disabled"}) == 0;
      } else if (member.key == "priority.policy") {
        policy.priority_fence = choice_of(setting, {"default", "fence"}) == 1;
      } else if (member.key == "priority.offset") {
        const std::string text = text_of(setting);
        const auto offset = parse_number<int32_t>(std::string_view(text).substr(text.starts_with('+') ? 1 : 0));
        if (!offset) setting.fail(quoted(text) + " is not a whole number of 32 bits");
        policy.priority_offset = *offset;
      } else if (member.key == "preemption.policy") {
        const size_t chosen = choice_of(setting, {"default", "fence", "disabled"});
        policy.preemption_fence = chosen == 1;
        policy.never_victim = policy.never_victim || chosen == 2;
      } else if (member.key == "preemption.delay") {
        policy.delay = duration_of(setting);
      } else {
        not_enforced(setting);
      }
    }
    return policy;
  }

  void read_limits(const Argument& list, std::vector<Limit>& limits) {
    for (const Argument& entry : list.items()) {
      entry.only({"limit", "users", "groups", "maxresources", "maxapplications"});
      Limit limit{texts_of(entry["users"]), texts_of(entry["groups"]), read_resources(entry["maxresources"]),
                  entry["maxapplications"].integer(0, 0, max_amount)};
      if (limit.users.empty() && limit.groups.empty()) entry.fail("names no users and no groups");
      if (limit.max.empty() && limit.max_applications == 0) entry.fail("needs maxresources or maxapplications above 0");
      limits.push_back(std::move(limit));
    }
  }

  Rule read_rule(const Argument& entry) {
    entry.only({"name", "create", "value", "parent", "filter"});
    Rule rule{Rule::Type(choice_of(entry["name"].required(), {"provided", "user", "fixed", "tag"})),
              entry["create"].boolean(false), text_of(entry["value"])};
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
  std::vector<std::string>& warnings_;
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

Config read_config(Value document, Cluster cluster, ResourceNames& names, std::vector<std::string>& warnings) {
  return Reader(cluster, names, warnings).read(document);
}

}  // namespace hoist::headroom
