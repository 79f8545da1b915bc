#pragma once

#include <dlfcn.h>
#include <hoist/abi.h>

#include <cstdio>
#include <cstring>
#include <hoist/suggest.hpp>
#include <hoist/test/fate.hpp>
#include <hoist/test/json.hpp>
#include <hoist/test/state.hpp>
#include <memory>
#include <set>
#include <utility>

namespace hoist::test {

namespace detail {

/// One instance of a plugin, and the host's side of the ABI for that instance. No result is cached.
class Host {
 public:
  struct Shape {
    void* compiled = nullptr;
    uint32_t skips = 0;
  };

  Host(const std::string& library, Settings settings)
      : settings_(std::move(settings)), plugin_(find_plugin(library, settings_.plugin)), abi_(make_abi()) {
    if (!settings_.profile.empty())
      throw std::invalid_argument("a profile needs the hoist program: see <hoist/test.hpp>");
    args_ = JsonReader::read(settings_.args);
    void* self = nullptr;
    check(plugin_.create(&abi_, &self));
    self_ = {self, plugin_.destroy};
    for (const Member given : args_.members()) {
      const std::string key(given.key.text());
      if (!asked_.contains(key)) throw std::invalid_argument("unknown argument \"" + key + '"' + suggest(key, asked_));
    }
  }

  std::string name() const { return plugin_.name; }
  void* self() const { return self_.get(); }

  /// The plugin's table for an extension point, or all zeros if the plugin lacks the table.
  template <class Table>
  Table table(const char* id) const {
    Table ours{};
    if (const void* theirs = plugin_.extension(self(), id)) {
      std::memcpy(&ours, theirs, std::min<size_t>(*static_cast<const uint32_t*>(theirs), sizeof ours));
    }
    return ours;
  }

  /// Calls a member of a table, unless it is null. Throws if the plugin fails.
  template <class Function, class... Arguments>
  void call(Function function, Arguments... arguments) {
    if (function != nullptr) check(function(self(), arguments...));
  }

  Shape shape(Value pod) {
    const Value fields = project(pod, pod_fields);
    if (const auto known = shapes_.find(fields); known != shapes_.end()) return known->second;
    Shape made{const_cast<hoist_value*>(fields.raw())};  // NOLINT(*-const-cast): the ABI says it is const
    call(table<hoist_shapes>(HOIST_SHAPES).compile, fields.raw(), &made.compiled, &made.skips);
    return shapes_[fields] = made;
  }

  State state;
  std::vector<Path> pod_fields;
  std::vector<Path> node_fields;
  std::map<std::pair<Value, Value>, std::vector<Path>> object_fields;  ///< by API version and kind
  Time now = 0;
  std::set<Time> timers;

 private:
  static Host& of(const hoist_host* host) { return *static_cast<Host*>(host->context); }

  /// The library stays loaded.
  static const hoist_plugin& find_plugin(const std::string& file, const std::string& name) {
    void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    const auto* entry = library ? static_cast<const hoist_library*>(dlsym(library, HOIST_ENTRY_SYMBOL)) : nullptr;
    if (entry == nullptr) throw std::runtime_error(dlerror());
    if (entry->abi_major != HOIST_ABI_MAJOR) throw std::runtime_error(file + " was built for another ABI");
    for (const hoist_plugin* plugin : std::span(entry->plugins, entry->plugin_count)) {
      if (name.empty() || name == plugin->name) return *plugin;
    }
    throw std::invalid_argument(file + " has no plugin \"" + name + '"');
  }

  void check(hoist_status status) {
    if (status != HOIST_OK) throw std::runtime_error("plugin " + name() + " failed: " + std::exchange(failure_, {}));
  }

  hoist_host make_abi() {
    using Self = const hoist_host*;
    hoist_host abi{.size = sizeof abi, .context = this, .cluster = &state.cluster()};
    abi.extension = [](Self, const char* id) -> const void* {
      static const hoist_services services = make_services();
      return std::strcmp(id, HOIST_SERVICES) == 0 ? &services : nullptr;
    };
    abi.fail = [](Self host, hoist_text cause) { of(host).failure_ = to_view(cause); };
    abi.log = [](Self, uint32_t level, hoist_text text) {
      if (level > HOIST_LOG_DEBUG) std::fprintf(stderr, "%.*s\n", static_cast<int>(text.size), text.data);
    };
    abi.declare_pod_field = [](Self host, hoist_text path) {
      of(host).pod_fields.push_back(split_path(to_view(path)));
    };
    abi.declare_node_field = [](Self host, hoist_text path) {
      of(host).node_fields.push_back(split_path(to_view(path)));
    };
    abi.declare_object_field = [](Self host, hoist_text version, hoist_text kind, hoist_text path) {
      const std::pair key(make_string(to_view(version)), make_string(to_view(kind)));
      of(host).object_fields[key].push_back(split_path(to_view(path)));
    };
    abi.argument = [](Self host, hoist_text name, hoist_text /*description*/) {
      of(host).asked_.emplace(to_view(name));
      return of(host).args_[to_view(name)].raw();
    };
    abi.string = [](Self, hoist_text text) { return make_string(to_view(text)).raw(); };
    abi.resource = [](Self host, const hoist_value* name) { return &of(host).state.resource(Value(name)); };
    abi.label = [](Self host, const hoist_value* key) { return &of(host).state.label(Value(key)); };
    abi.pod = [](Self host, hoist_pod_id pod) -> const hoist_pod* {
      const auto& pods = of(host).state.pods;
      return pod < pods.size() && pods[pod].body ? &pods[pod].abi : nullptr;
    };
    abi.pods_on = [](Self host, hoist_node_id node, uint32_t* count) -> const hoist_pod_id* {
      const auto& nodes = of(host).state.nodes;
      *count = node < nodes.size() ? static_cast<uint32_t>(nodes[node].pods.size()) : 0;
      return *count > 0 ? nodes[node].pods.data() : nullptr;
    };
    abi.reservations_on = [](Self, hoist_node_id, uint32_t* count) -> const hoist_pod_id* {
      *count = 0;
      return nullptr;
    };
    abi.shape = [](Self host, hoist_pod_id pod) -> void* {
      try {
        return host->pod(host, pod) != nullptr ? of(host).shape(of(host).state.pods[pod].body).compiled : nullptr;
      } catch (const std::runtime_error&) {
        return nullptr;
      }
    };
    abi.invalidate = [](Self, const void*, hoist_node_id) {};
    abi.demands = [](Self host, hoist_pod_id pod, uint32_t* count) -> const hoist_demand* {
      const Value requests = of(host).state.pods.at(pod).body["requests"];
      const auto [entry, is_new] = of(host).demands_.try_emplace(requests);
      for (const auto [name, amount] : (is_new ? requests : Value()).members()) {
        entry->second.push_back({&of(host).state.resource(name), amount.integer().value_or(0)});
      }
      *count = static_cast<uint32_t>(entry->second.size());
      return entry->second.data();
    };
    abi.job = [](Self, hoist_pod_id, hoist_job*) {};  // with one plugin loaded, each pod is a job by itself
    return abi;
  }

  static hoist_services make_services() {
    using Self = const hoist_host*;
    hoist_services services{.size = sizeof services};
    services.time_passes = [](Self) { return 1U; };
    services.now = [](Self host) { return of(host).now; };
    services.wake = [](Self, hoist_pod_id, hoist_time) {};  // no pod waits: a test places it again
    services.set_timer = [](Self host, hoist_time when) { of(host).timers.insert(when); };
    services.input = [](Self host, hoist_text name, hoist_text* path) -> const hoist_value* {
      const auto found = of(host).inputs_.find(std::string(to_view(name)));
      if (found == of(host).inputs_.end()) return nullptr;
      *path = to_text(found->first);
      return found->second.raw();
    };
    services.parse = [](Self host, hoist_text text, const hoist_value** result, hoist_text* error) -> hoist_status {
      try {
        *result = JsonReader::read(to_view(text)).raw();
        return HOIST_OK;
      } catch (const std::invalid_argument& fault) {
        *error = to_text(of(host).parse_error_ = fault.what());
        return HOIST_FAILED;
      }
    };
    services.parse_as_written = [](Self host, hoist_text text, const hoist_value** result, hoist_text* error) {
      const hoist_status status = make_services().parse(host, text, result, error);
      if (status == HOIST_OK) *result = scalars_as_strings(Value(*result)).raw();
      return status;
    };
    services.input_text = [](Self host, hoist_text name, hoist_text* path) -> const hoist_value* {
      const auto found = of(host).settings_.inputs.find(std::string(to_view(name)));
      if (found == of(host).settings_.inputs.end()) return nullptr;
      *path = to_text(found->first);
      return make_string(found->second).raw();
    };
    services.watch_by_name = [](Self, hoist_text, hoist_text, hoist_text) {
    };  // a test chooses the objects that it adds
    services.parse_briefly = services.parse;
    services.drop_cached = [](Self, const void*, hoist_node_id) {};
    services.wake_refused = [](Self, const void*) {};
    services.request_callback = [](Self) {};
    services.role = [](Self) { return HOIST_ROLE_OFFLINE; };
    services.replaying = services.may_call_out = [](Self) { return 0U; };
    services.pod_uid = [](Self, hoist_pod_id) { return to_text(""); };
    return services;
  }

  Members read_inputs() const {
    Members inputs;
    for (const auto& [name, json] : settings_.inputs) inputs[name] = JsonReader::read(json);
    return inputs;
  }

  Settings settings_;
  Members inputs_ = read_inputs();
  const hoist_plugin& plugin_;
  hoist_host abi_;
  Value args_;
  std::set<std::string> asked_;
  std::map<Value, Shape> shapes_;
  std::map<Value, std::vector<hoist_demand>> demands_;
  std::string failure_;
  std::string parse_error_;
  std::unique_ptr<void, void (*)(void*)> self_{nullptr, nullptr};
};

}  // namespace detail
}  // namespace hoist::test
