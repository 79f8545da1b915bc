#pragma once

#include <algorithm>
#include <cctype>
#include <hoist/argument.hpp>
#include <hoist/cluster.hpp>
#include <hoist/quantity.hpp>
#include <map>
#include <string>
#include <vector>

/// YuniKorn's task groups: annotations on a pod that describe the gang which the pod belongs to.
namespace hoist::gang {

inline constexpr std::string_view task_groups_key = "yunikorn.apache.org/task-groups";
inline constexpr std::string_view group_name_key = "yunikorn.apache.org/task-group-name";
inline constexpr std::string_view parameters_key = "yunikorn.apache.org/schedulingPolicyParameters";
inline constexpr int64_t max_members = 100'000;

struct TaskGroup {
  Value name;
  uint32_t min_member = 0;
  Value placeholder;  ///< the fields of a member that does not exist yet
};

struct TaskGroups {
  std::vector<TaskGroup> groups;
  Time timeout = 900 * second;
  bool hard = false;
};

/// YuniKorn reads the annotation with Go's JSON decoder, which matches keys whatever their case.
inline Argument field(const Argument& group, std::string_view key) {
  const auto same_letter = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
  for (const Member member : group.value().members()) {
    if (std::ranges::equal(member.key.text(), key, same_letter)) return group[member.key.text()];
  }
  return group[key];
}

/// The value as JSON text.
inline std::string to_json(Value value) {  // NOLINT(misc-no-recursion): the host bounds the depth of what it parses
  if (!value) return "null";
  if (value.is_number() || value.is_boolean()) return std::string(value.text());
  std::string text;
  if (value.is_string()) {
    for (const char byte : value.text()) {
      const auto code = static_cast<unsigned char>(byte);
      constexpr std::string_view digits = "0123456789abcdef";
      if (code < ' ' || byte == '"' || byte == '\\') {
        text.append("\\u00").append({digits[code / 16], digits[code % 16]});
      } else {
        text += byte;
      }
    }
    return '"' + text + '"';
  }
  for (const Value item : value.items()) text.append(text.empty() ? "" : ",").append(to_json(item));
  for (const auto [key, item] : value.members()) {
    text.append(text.empty() ? "" : ",").append(to_json(key)).append(":").append(to_json(item));
  }
  return value.is_array() ? '[' + text + ']' : '{' + text + '}';
}

inline Value make_placeholder(const Cluster& cluster, const Argument& group) {
  const Argument resources = field(group, "minResource").required();
  if (!resources.value().is_object()) resources.fail("must be an object");
  std::string requests;
  for (const auto [name, amount] : resources.value().members()) {
    const auto quantity = parse_quantity(amount.text());
    if (!quantity || *quantity < 0) resources[name.text()].fail("is no quantity of zero or more");
    const int64_t whole = to_amount(name.text(), quantity.value_or(0));
    if (whole > 0) requests.append(requests.empty() ? "" : ",").append(to_json(name) + ":" + std::to_string(whole));
  }
  std::string spec = R"("containers":[{"resources":{"requests":)" + to_json(resources.value()) + "}}]";
  for (const char* key : {"nodeSelector", "tolerations", "affinity", "topologySpreadConstraints"}) {
    spec.append(",\"").append(key).append("\":").append(to_json(field(group, key).value()));
  }
  // The host copies a placeholder's other annotations from a real member. That member's tags and placement constraint
  // apply to it alone, so they are blanked here.
  std::map<Value, Value> merged{{cluster.string("hoist.dev/tags"), cluster.string("")},
                                {cluster.string("hoist.dev/placement"), cluster.string("")}};
  for (const auto [key, value] : field(group, "annotations").value().members()) merged[key] = value;
  merged[cluster.string(group_name_key)] = field(group, "name").value();
  std::string annotations;
  for (const auto& [key, value] : merged)
    annotations.append(annotations.empty() ? "" : ",").append(to_json(key) + ":" + to_json(value));
  return cluster.parse(R"({"metadata":{"labels":)" + to_json(field(group, "labels").value()) + R"(,"annotations":{)" +
                       annotations + R"(}},"spec":{)" + spec + R"(},"requests":{)" + requests + "}}");
}

/// As in YuniKorn, a parameter that cannot be read keeps its default.
inline void read_parameters(const Cluster& cluster, std::string_view text, TaskGroups& into) {
  const auto warn = [&](std::string_view item, const std::string& cause) {
    cluster.warn("annotation " + std::string(parameters_key) + ": " + std::string(item) + " is ignored: " + cause);
  };
  while (!text.empty()) {
    const std::string_view item = text.substr(0, text.find_first_of(" \t\r\n"));
    text.remove_prefix(std::min(text.size(), item.size() + 1));
    const std::string_view value = item.substr(item.find('=') + 1);
    if (item.starts_with("placeholderTimeoutInSeconds=")) {
      const int32_t seconds = parse_number<int32_t>(value).value_or(-1);
      if (seconds < 0) warn(item, "it must be a whole number of seconds, and is 900 by default");
      if (seconds > 0) into.timeout = seconds * second;
    } else if (item.starts_with("gangSchedulingStyle=")) {
      if (value != "Soft" && value != "Hard") warn(item, "it must be Soft, the default, or Hard");
      into.hard = value == "Hard";
    } else if (!item.empty()) {
      warn(item, "there is no such parameter");
    }
  }
}

/// Throws a message that names the annotation and the cause.
inline TaskGroups read_task_groups(const Cluster& cluster, Value annotations) {
  const std::string path = "annotation " + std::string(task_groups_key);
  Value list;
  try {
    list = cluster.parse(annotations[task_groups_key].text());
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(path + ": " + error.what());
  }
  TaskGroups result;
  int64_t members = 0;
  for (const Argument& group : Argument(list, path).items()) {
    const Value name = cluster.string(field(group, "name").required().string());
    if (std::ranges::count(result.groups, name, &TaskGroup::name) > 0)
      field(group, "name").fail("is that of an earlier group");
    const int64_t min_member = field(group, "minMember").required().integer(0, 0, max_members);
    if ((members += min_member) > max_members)
      group.fail("a gang has at most " + std::to_string(max_members) + " members");
    result.groups.push_back({name, static_cast<uint32_t>(min_member), make_placeholder(cluster, group)});
  }
  read_parameters(cluster, annotations[parameters_key].text(), result);
  return result;
}

}  // namespace hoist::gang
