#include "config_maps.hpp"

#include <stdexcept>

#include "gzip.hpp"

namespace hoist::headroom {

std::string ConfigMaps::set(std::string_view space, std::string_view name, Value fields) {
  const std::string_view plain = fields["data"]["queues.yaml"].text();
  const std::string_view gzip = fields["binaryData"]["queues.yaml.gz"].text();
  const std::pair key(name == defaults_name, name);
  Entries& entries = by_space_[space];
  if (plain.empty() && gzip.empty()) {
    entries.erase(key);
    if (entries.empty()) by_space_.erase(space);
    return {};
  }

  Entry& entry = entries[key];
  entry.name = std::string("ConfigMap ").append(space).append(space.empty() ? "" : "/").append(name);
  entry.trusted = space == trusted_space_;
  entry.created = CreationTime(fields);
  entry.fault.clear();
  try {
    // As in YuniKorn, the compressed key overrides the plain one.
    const Value document = cluster_.parse_as_written(gzip.empty() ? std::string(plain) : gunzip_base64(gzip));
    Config config = read_config(document, cluster_, names_);
    config.origin = entry.name;
    if (!gzip.empty() && !plain.empty())
      config.warnings.emplace_back("queues.yaml is ignored, since there is a queues.yaml.gz");
    entry.config = std::make_shared<const Config>(std::move(config));
  } catch (const std::invalid_argument& fault) {
    entry.fault = std::string(gzip.empty() ? "queues.yaml: " : "queues.yaml.gz: ") + fault.what();
  }
  return entry.fault;
}

const ConfigMaps::Entry* ConfigMaps::chosen() const {
  const auto rank = [](const Entry& entry) { return std::pair(!entry.trusted, entry.created); };
  const Entry* first = nullptr;
  const Entry* counts = nullptr;
  for (const auto& [space, entries] : by_space_) {
    for (const auto& [key, entry] : entries) {
      if (first != nullptr && rank(*first) <= rank(entry)) continue;
      first = &entry;
      counts = &entries.begin()->second;
    }
  }
  return counts;
}

}  // namespace hoist::headroom
