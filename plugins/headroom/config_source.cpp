#include "config_source.hpp"

#include <algorithm>
#include <stdexcept>

namespace hoist::headroom {
namespace {

constexpr std::string_view usual_space = "yunikorn";
constexpr std::string_view no_tree =
    R"({"partitions": [{"queues": [{"name": "default"}], "placementrules": [{"name": "fixed", "value": "default"}]}]})";

bool is_a_tree(const Config& config) { return !config.origin.empty(); }

}  // namespace

ConfigSource::ConfigSource(Setup& setup, ResourceNames& names)
    : cluster_(setup.cluster()),
      names_(names),
      only_space_(
          setup.argument("namespace", "The one namespace whose queue ConfigMaps count; any by default.").string()),
      config_maps_(cluster_, names, only_space_.empty() ? usual_space : only_space_),
      volcano_(setup, names),
      membership_(setup),
      unlimited_(std::make_shared<const Config>(read_config(cluster_.parse_as_written(no_tree), cluster_, names))),
      current_(unlimited_),
      announced_(unlimited_) {
  if (const Argument file = setup.input_text("queues"); !file.path().empty()) {
    current_ = file_ = read_file(file);
    write_warnings();
    note_news();
  } else {
    setup.declare_object_fields("v1", "ConfigMap", {ConfigMaps::tree_path, ConfigMaps::gzip_path, CreationTime::path});
    setup.watch_by_name("v1", "ConfigMap", {ConfigMaps::main_name, ConfigMaps::defaults_name});
  }
}

/// The file may hold the tree itself, a ConfigMap of any name, or a List of ConfigMaps.
std::shared_ptr<const Config> ConfigSource::read_file(const Argument& file) {
  try {
    const Value document = cluster_.parse_as_written(file.value().text());
    if (!document["kind"] && !document["items"]) {
      Config config = read_config(document, cluster_, names_);
      config.origin = file.path();
      return std::make_shared<const Config>(std::move(config));
    }
    ConfigMaps listed(cluster_, names_, only_space_.empty() ? usual_space : only_space_);
    const auto add = [&](Value object) {
      listed.set(object["metadata"]["namespace"].text(), object["metadata"]["name"].text(), object);
    };
    add(document);
    for (const Value item : document["items"].items()) add(item);
    const ConfigMaps::Entry* chosen = listed.chosen();
    if (chosen == nullptr) throw std::invalid_argument("has no ConfigMap with a queues.yaml or a queues.yaml.gz");
    if (!chosen->fault.empty()) throw std::invalid_argument(chosen->name + ": " + chosen->fault);
    Config config = *chosen->config;
    config.origin = file.path();
    if (listed.spans_namespaces())
      config.warnings.push_back("several namespaces have a tree; " + chosen->name + " counts");
    return std::make_shared<const Config>(std::move(config));
  } catch (const std::invalid_argument& fault) {
    throw std::invalid_argument(file.path() + ": " + fault.what());
  }
}

ConfigSource::Update ConfigSource::on_object(const ObjectEvent& object) {
  Update update;
  if (object.kind == "Queue") {
    update.fault = volcano_.set(object.name.text(), object.fields);
  } else if (object.kind == "ConfigMap") {
    if (object.name != ConfigMaps::main_name && object.name != ConfigMaps::defaults_name) return update;
    if (!only_space_.empty() && object.name_space != only_space_) return update;
    update.fault = config_maps_.set(object.name_space.text(), object.name.text(), object.fields);
  } else {
    return {membership_.on_object(object) && is_a_tree(*current_)};
  }
  const std::shared_ptr<const Config> before = std::exchange(current_, choose());
  update.reassigns = current_ != before;
  note_news();
  return update;
}

/// Only an administrator can create a Queue, so a ConfigMap that a tenant might have made cannot displace older Queues.
bool ConfigSource::yields_to_volcano(const ConfigMaps::Entry& config_map) const {
  return !config_map.trusted && volcano_.has_quota_before(config_map.created);
}

std::shared_ptr<const Config> ConfigSource::choose() {
  if (file_) return file_;
  const ConfigMaps::Entry* config_map = config_maps_.chosen();
  if (config_map == nullptr || yields_to_volcano(*config_map)) return volcano_.empty() ? unlimited_ : volcano_.config();
  if (config_map->config) return config_map->config;
  // The ConfigMap has never been good. A tree that was already in use stays. One that merely arrived earlier during
  // start-up does not, since it may be the unlimited yunikorn-defaults that this ConfigMap is there to override.
  if (is_a_tree(*announced_)) return announced_;
  Config refusing = *unlimited_;
  refusing.refusal = "the queue tree of " + config_map->name + " is invalid: " + config_map->fault;
  return refusing.refusal == current_->refusal ? current_ : std::make_shared<const Config>(std::move(refusing));
}

void ConfigSource::complete(Identity& pod) {
  pod.volcano_queue = membership_.queue_of(pod);
  if (current_ == unlimited_ && !pod.volcano_queue.empty() && pod.volcano_queue != "default") {
    warn_once("pods ask for Volcano's queues, but there is no Queue object and no queue tree, so no quota is enforced");
  }
  if (!is_a_tree(*current_) || !current_->volcano_queues.empty()) return;
  const std::string_view asked = pod.requested_queue();
  if (const std::string lower = lower_case(asked);
      !is_qualified(lower) && lower != without_dots(lower) && current_->find("root." + lower) != nullptr) {
    warn_once("pods ask for the queue " + std::string(asked) + ", which means root." + without_dots(lower) +
              "; to mean root." + lower + ", write it in full");
  }
}

std::vector<std::string> ConfigSource::warnings() const {
  std::vector<std::string> all;
  const bool is_volcano = !current_->volcano_queues.empty();
  for (const std::string& warning : current_->warnings) all.push_back(current_->origin + ": " + warning);
  if (!current_->refusal.empty()) all.push_back("no pod is scheduled, because " + current_->refusal);

  const ConfigMaps::Entry* config_map = config_maps_.chosen();
  if (config_map != nullptr && yields_to_volcano(*config_map)) {
    all.push_back(config_map->name +
                  " is not enforced, because Volcano's Queues are older; to use its tree, name its " +
                  "namespace in the argument \"namespace\"");
  } else if (config_map != nullptr && config_maps_.spans_namespaces()) {
    all.push_back("several namespaces have a yunikorn-configs or yunikorn-defaults; " + config_map->name +
                  " counts, unless the argument \"namespace\" chooses another");
  }
  if (!volcano_.empty() && !is_volcano && is_a_tree(*current_)) {
    all.push_back("Volcano's Queues are not enforced, because the queue tree of " + current_->origin + " is in force");
  }
  return all;
}

void ConfigSource::note_news() {
  if (!std::exchange(has_news_, true) && cluster_.time_passes()) cluster_.set_timer(cluster_.now());
}

void ConfigSource::write_news() {
  has_news_ = false;
  const std::shared_ptr<const Config> before = std::exchange(announced_, current_);
  if (current_ != before && cluster_.time_passes()) {
    const std::string size = ": " + std::to_string(current_->queues.size()) + " queues";
    if (is_a_tree(*before) && before->origin != current_->origin) {
      cluster_.warn("lost the queue tree of " + before->origin +
                    (current_ == unlimited_ ? "; no quota is enforced now" : ""));
    }
    if (is_a_tree(*current_)) {
      cluster_.info((before->origin == current_->origin ? "changed" : "loaded") +
                    (" the queue tree of " + current_->origin) + size);
    }
  }
  write_warnings();
}

/// A warning is repeated only if it ceased to hold in between.
void ConfigSource::write_warnings() {
  std::vector<std::string> holding = warnings();
  for (const std::string& warning : holding) {
    if (!std::ranges::binary_search(tree_warnings_, warning)) cluster_.warn(warning);
  }
  std::ranges::sort(holding);
  tree_warnings_ = std::move(holding);
}

void ConfigSource::warn_once(const std::string& warning) {
  if (pod_warnings_.insert(warning).second) cluster_.warn(warning);
}

}  // namespace hoist::headroom
