#include "manifest/decode/digests.hpp"

#include <algorithm>
#include <array>
#include <hoist/quantity.hpp>

#include "document/document.hpp"
#include "model/input_error.hpp"

namespace hoist::manifest {
namespace {

struct Default {
  std::string_view parent_suffix;  ///< how the name of the field that holds this one ends
  std::string_view key;
  std::string_view value;
};

/// What the API server fills into a template, and the zeros that it does not store.
constexpr std::array defaults{
    Default{"spec", "restartPolicy", "Always"},
    Default{"spec", "dnsPolicy", "ClusterFirst"},
    Default{"spec", "schedulerName", "default-scheduler"},
    Default{"spec", "terminationGracePeriodSeconds", "30"},
    Default{"spec", "hostNetwork", "false"},
    Default{"spec", "hostPID", "false"},
    Default{"spec", "hostIPC", "false"},
    Default{"spec", "volumeMode", "Filesystem"},
    Default{"ontainers", "terminationMessagePath", "/dev/termination-log"},
    Default{"ontainers", "terminationMessagePolicy", "File"},
    Default{"ontainers", "stdin", "false"},
    Default{"ontainers", "stdinOnce", "false"},
    Default{"ontainers", "tty", "false"},
    Default{"ports", "protocol", "TCP"},
    Default{"ports", "hostPort", "0"},
    Default{"Probe", "initialDelaySeconds", "0"},
    Default{"Probe", "timeoutSeconds", "1"},
    Default{"Probe", "periodSeconds", "10"},
    Default{"Probe", "successThreshold", "1"},
    Default{"Probe", "failureThreshold", "3"},
    Default{"httpGet", "scheme", "HTTP"},
    Default{"httpGet", "path", "/"},
    Default{"fieldRef", "apiVersion", "v1"},
    Default{"resourceFieldRef", "divisor", "0"},
    Default{"serviceAccountToken", "expirationSeconds", "3600"},
    Default{"", "defaultMode", "420"},
    Default{"", "readOnly", "false"},
};

bool is_users_map(std::string_view name) {
  return name == "labels" || name == "annotations" || name == "nodeSelector" || name == "matchLabels";
}

std::string_view default_pull_policy(std::string_view image) {
  const size_t at = image.find('@');
  const std::string_view reference = image.substr(0, at);
  const std::string_view last_part = reference.substr(reference.rfind('/') + 1);
  const bool is_untagged = last_part.find(':') == std::string_view::npos && at == std::string_view::npos;
  return is_untagged || last_part.ends_with(":latest") ? "Always" : "IfNotPresent";
}

bool is_default(std::string_view parent_name, Value parent, std::string_view key, Value value) {
  if (is_users_map(parent_name) || value.is_object()) return false;
  if (value.is_array()) return value.empty();
  if (key == "imagePullPolicy" && value == default_pull_policy(parent["image"].text())) return true;
  return value.text().empty() || std::ranges::any_of(defaults, [&](const Default& known) {
           return known.key == key && known.value == value.text() && parent_name.ends_with(known.parent_suffix);
         });
}

std::string canonical_text(std::string_view parent_name, std::string_view key, Value value) {
  const bool is_quantity = parent_name == "requests" || parent_name == "limits" || parent_name == "overhead" ||
                           key == "sizeLimit" || key == "divisor";
  const auto quantity = is_quantity ? parse_quantity(value.text()) : std::nullopt;
  if (!quantity) return std::string(value.text());
  return std::to_string(static_cast<int64_t>(*quantity / 1000)) + "+" +
         std::to_string(static_cast<int>(*quantity % 1000));
}

Value without_defaults(Editor& editor, Value tree) {
  if (tree.is_array()) {
    std::vector<Value> items;
    for (const Value item : tree.items()) items.push_back(without_defaults(editor, item));
    return editor.pool().array(items);
  }
  if (!tree.is_object()) return tree.text().empty() ? Value() : tree;
  std::vector<Member> members;
  for (const auto [key, member] : tree.members()) {
    if (const Value kept = without_defaults(editor, member)) members.push_back({key, kept});
  }
  return members.empty() ? Value() : editor.pool().object(members);
}

/// `name` is the key under which `value`, or the list that holds it, lies.
Value digest_tree(Editor& editor, Value value, std::string_view name) {
  if (value.is_array()) {
    const std::string_view merge_key = merge_key_of(name);
    std::vector<Value> items;
    for (const Value item : value.items()) {
      if (!item) continue;
      const Value tree = digest_tree(editor, item, name);
      items.push_back(merge_key.empty() ? tree : editor.set(tree, {"#"}, editor.text(digest(item[merge_key].text()))));
    }
    const Value list = editor.pool().array(items);
    return merge_key.empty() ? editor.text(digest(document::to_json(without_defaults(editor, list)))) : list;
  }
  if (!value.is_object()) return editor.text(digest(value.text()));

  std::vector<Member> members;
  for (const auto [given_key, member] : value.members()) {
    // The API server keeps the old name of this field equal to the new one.
    const std::string_view key =
        given_key == "serviceAccount" && name == "spec" ? "serviceAccountName" : given_key.text();
    if (key == "$patch" || (name == "labels" && key == "pod-template-hash")) continue;
    Value tree;
    if (is_default(name, value, key, member)) {
      tree = editor.text("");
    } else if (member.is_object() || member.is_array()) {
      tree = digest_tree(editor, member, key);
    } else {
      tree = editor.text(digest(canonical_text(name, key, member)));
    }
    members.push_back({editor.text(digest(key)), tree});
  }
  return editor.pool().object(members);
}

Value last_applied_digests(Editor& editor, Value object) {
  const Value text = object["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"];
  if (text.text().empty()) return {};
  try {
    model::ValuePool scratch;
    const Value spec = document::parse(scratch, text.text(), "last-applied-configuration")["spec"];
    return spec.is_object() ? digest_tree(editor, spec, "") : Value();
  } catch (const model::InputError&) {
    return {};  // a command that needs the annotation warns that it is missing
  }
}

/// The first release's snapshots cut templates down to the fields that plugins read. Such an object has the scheduler's
/// name, which the API server defaulted, but nothing else that an API server always adds.
bool is_cut_down(Value object, Value spec) {
  const Value pod = spec["template"]["spec"];
  return object["metadata"]["uid"] && !object["metadata"]["resourceVersion"] && pod["schedulerName"] &&
         !pod["dnsPolicy"] && !pod["restartPolicy"];
}

}  // namespace

std::string digest(std::string_view text) {
  uint64_t hash = 14695981039346656037U;  // FNV-1a
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 1099511628211U;
  // The letters of Kubernetes' own generated names, which spell no words.
  constexpr std::string_view alphabet = "bcdfghjklmnpqrstvwxz2456789";
  std::string result(7, ' ');
  auto rest = static_cast<uint32_t>(hash ^ (hash >> 32U));
  for (char& letter : result) {
    letter = alphabet[rest % alphabet.size()];
    rest /= static_cast<uint32_t>(alphabet.size());
  }
  return result;
}

std::string_view merge_key_of(std::string_view list) {
  if (list == "ports") return "containerPort";
  if (list == "volumeMounts") return "mountPath";
  if (list == "volumeDevices") return "devicePath";
  if (list == "hostAliases") return "ip";
  if (list == "topologySpreadConstraints") return "topologyKey";
  constexpr std::array by_name{"containers",       "initContainers",  "env",           "volumes",
                               "imagePullSecrets", "schedulingGates", "resourceClaims"};
  return std::ranges::find(by_name, list) != by_name.end() ? "name" : "";
}

Value digests_of(Editor& editor, Value object, Builtin kind) {
  if (const Value given = object[digests_key]; given.is_object()) return editor.pool().copy(given);
  const Value spec = kind == Builtin::controller_revision ? object["data"]["spec"] : object["spec"];
  if (!spec["template"].is_object() || is_cut_down(object, spec)) return {};
  // A revision carries a copy of its workload's annotation, which says nothing about the revision.
  const bool is_revision = kind == Builtin::controller_revision || kind == Builtin::replica_set;
  return editor.object({{"spec", digest_tree(editor, spec, "")},
                        {"lastApplied", is_revision ? Value() : last_applied_digests(editor, object)}});
}

Value template_identity(Editor& editor, Value spec_digests) {
  return without_defaults(editor, spec_digests[digest("template")]);
}

}  // namespace hoist::manifest
