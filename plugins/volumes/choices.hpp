#pragma once

#include <span>

#include "stock.hpp"

/// Choices as text: the pod annotation from which events rebuild the Stock, and the API writes that carry them out.
namespace hoist::volumes {

inline constexpr std::string_view choices_key = "hoist.dev/volumes";

/// Such as "data=volume/pv-1,logs=new,cache=new/kube-system/pool-7".
inline std::string format_choices(std::span<const Choice> choices) {
  std::string text;
  for (const Choice& choice : choices) {
    text.append(text.empty() ? "" : ",").append(choice.claim->name.text());
    text.append(choice.volume != nullptr ? "=volume/" : "=new");
    if (choice.volume != nullptr) text.append(choice.volume->name.text());
    if (const Pool* pool = choice.pool)
      text.append("/").append(pool->space.text()).append("/").append(pool->name.text());
  }
  return text;
}

/// Leaves out what is malformed or not about one of `uses`: the pod's owner can edit the annotation. Sets no node.
inline std::vector<Choice> parse_choices(std::string_view text, std::span<const ClaimUse<Claim>> uses, Cluster cluster,
                                         Stock& stock) {
  std::vector<Choice> choices;
  for (const std::string_view entry : split(text, ",")) {
    const auto sides = split(entry, "=");
    const auto use = std::find_if(uses.begin(), uses.end(), [&](const auto& each) { return each.name == sides[0]; });
    if (use == uses.end() || sides.size() != 2) continue;
    const auto words = split(sides[1], "/");
    if (words[0] == "volume" && words.size() == 2) {
      choices.push_back({use->claim, no_node, &stock.volume(cluster.string(words[1]))});
    } else if (words[0] == "new" && words.size() == 3) {
      choices.push_back({use->claim, no_node, {}, &stock.pool(cluster.string(words[1]), cluster.string(words[2]))});
    } else if (sides[1] == "new") {
      choices.push_back({use->claim, no_node});
    }
  }
  return choices;
}

/// A JSON member and a comma, or nothing if `value` is null. The API server's names need no escaping.
inline std::string member(std::string_view key, Value value) {
  return value ? std::string("\"").append(key).append("\":\"").append(value.text()).append("\",") : "";
}

/// The resource version makes the write fail if someone else got there first.
inline std::string patch_metadata(Value object, const std::string& annotations) {
  return R"("metadata":{)" + member("resourceVersion", object["metadata"]["resourceVersion"]) + R"("annotations":{)" +
         annotations + "}}";
}

/// Asks the volume controller or a provisioner to carry out the choice, and waits until the claim is bound.
inline void request(const Choice& choice, Value node_name, Binding binding) {
  const Claim& claim = *choice.claim;
  const Reference claim_reference{"v1", "PersistentVolumeClaim", claim.space.text(), claim.name.text()};
  if (const Volume* volume = choice.volume) {
    const Value owner = volume->fields["spec"]["claimRef"];
    const Value uid = claim.fields["metadata"]["uid"];
    if (!owner || owner["uid"] != uid) {
      binding.patch({"v1", "PersistentVolume", "", volume->name.text()},
                    "{" +
                        patch_metadata(volume->fields, owner ? "" : R"("pv.kubernetes.io/bound-by-controller":"yes")") +
                        R"(,"spec":{"claimRef":{)" + member("namespace", claim.space) + member("name", claim.name) +
                        member("uid", uid) + R"("apiVersion":"v1","kind":"PersistentVolumeClaim"}}})");
    }
  } else if (!claim.selected_node) {
    std::string annotation = member(selected_node_key, node_name);
    annotation.pop_back();
    binding.patch(claim_reference, "{" + patch_metadata(claim.fields, annotation) + "}");
  }
  binding.await(claim_reference, bound_path);
}

}  // namespace hoist::volumes
