#pragma once

#include <hoist/events.hpp>
#include <hoist/setup.hpp>
#include <map>

#include "config.hpp"

namespace hoist::headroom {

/// Decides which tree is in force: that of --queues, or else the ConfigMap's, or else a single unlimited root.default.
class ConfigSource {
 public:
  ConfigSource(Setup& setup, ResourceNames& names)
      : cluster_(setup.cluster()),
        names_(names),
        only_space_(
            setup.argument("namespace", "The one namespace whose yunikorn-configs counts; any by default.").string()) {
    const Argument file = setup.input("queues");
    if (file.path().empty()) {
      setup.declare_object_fields("v1", "ConfigMap", {"data[queues.yaml]"});
      fallback_ = read("", [&] { return cluster_.parse(no_tree); });
    } else {
      fallback_ = read(file.path() + ": ", [&] { return tree_in(file.value()); });
    }
  }

  std::shared_ptr<const Config> current() const {
    if (by_space_.empty()) return fallback_;
    const auto usual = by_space_.find("yunikorn");
    return (usual != by_space_.end() ? usual : by_space_.begin())->second;
  }

  /// Throws if the object holds a bad tree, and then changes nothing.
  void on_object(const ObjectEvent& object) {
    if (object.kind != "ConfigMap" || object.name != "yunikorn-configs") return;
    const std::string_view space = object.name_space.text();
    if (!only_space_.empty() && space != only_space_) return;
    const std::string_view text = object.fields["data"][key].text();
    if (text.empty()) {
      by_space_.erase(space);
      return;
    }
    by_space_.insert_or_assign(space, read(std::string(key) + ": ", [&] { return cluster_.parse(text); }));
    if (by_space_.size() > 1) {
      cluster_.warn("several namespaces have a yunikorn-configs; the argument \"namespace\" chooses one");
    }
  }

 private:
  static constexpr std::string_view key = "queues.yaml";
  static constexpr std::string_view no_tree =
      "partitions: [{queues: [{name: default}], placementrules: [{name: fixed, value: default}]}]";

  /// A file may hold the tree itself, its ConfigMap, or a List with that in it.
  Value tree_in(Value file) const {
    for (const Value item : file["items"].items()) {
      if (item["data"][key]) return cluster_.parse(item["data"][key].text());
    }
    return file["kind"] == "ConfigMap" ? cluster_.parse(file["data"][key].text()) : file;
  }

  template <class Parse>
  std::shared_ptr<const Config> read(const std::string& place, const Parse& parse) {
    try {
      std::vector<std::string> warnings;
      auto config = std::make_shared<const Config>(read_config(parse(), cluster_, names_, warnings));
      check_config(*config, names_);
      for (const std::string& warning : warnings) cluster_.warn(place + warning);
      return config;
    } catch (const std::invalid_argument& fault) {
      throw std::invalid_argument(place + fault.what());
    }
  }

  Cluster cluster_;
  ResourceNames& names_;
  std::string_view only_space_;
  std::shared_ptr<const Config> fallback_;
  std::map<std::string_view, std::shared_ptr<const Config>> by_space_;
};

}  // namespace hoist::headroom
