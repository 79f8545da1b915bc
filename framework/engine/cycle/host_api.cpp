#include "engine/cycle/host_api.hpp"

#include <algorithm>
#include <cstring>

#include "document/document.hpp"
#include "engine/cycle/trial_api.hpp"
#include "engine/runtime/actions.hpp"
#include "engine/runtime/jobs.hpp"
#include "engine/runtime/log.hpp"
#include "engine/runtime/view.hpp"
#include "model/input_error.hpp"

namespace hoist::engine {

/// Plugins call these, so nothing may be thrown out of them. Only running out of memory could be, and that ends the
/// process.
struct HostApi {
  static View& view(const hoist_host* host) { return Instance::of(host).view(); }

  static void fail(const hoist_host* host, hoist_text cause) noexcept { Instance::of(host).failure_ = to_view(cause); }

  static void log(const hoist_host* host, uint32_t level, hoist_text message) noexcept {
    const Instance& instance = Instance::of(host);
    const std::string line = instance.name() + ": " + std::string(to_view(message));
    // Every worker's instance has the same to say of an event, but only one of them makes each attempt.
    const CallFrame* call = call_stack.top;
    const auto is = [call](auto function) {
      return call != nullptr && call->function == reinterpret_cast<AnyFunction>(function);
    };
    const Tables& tables = instance.tables();
    const bool is_only_caller = is(tables.pre_filter.pre_filter) || is(tables.choice.choose) || is(tables.commit.apply);
    is_only_caller ? write_log(level, line) : view(host).log(level, line);
  }

  /// A faulty declaration makes `create` fail.
  template <class Select>
  static void declare(const hoist_host* host, hoist_text path, const Select& select) {
    Instance& instance = Instance::of(host);
    if (!instance.creating_) return log(host, HOIST_LOG_ERROR, to_text("fields can be declared only during create"));
    try {
      select(instance.declarations_.interest).add(to_view(path));
    } catch (const model::InputError& error) {
      instance.failure_ = error.what();
    }
  }
  static void declare_pod_field(const hoist_host* host, hoist_text path) noexcept {
    declare(
        host, path, [](model::Interest & interest) -> auto& { return interest.pod; });
  }
  static void declare_node_field(const hoist_host* host, hoist_text path) noexcept {
    declare(
        host, path, [](model::Interest & interest) -> auto& { return interest.node; });
  }
  static void declare_object_field(const hoist_host* host, hoist_text version, hoist_text kind,
                                   hoist_text path) noexcept {
    const model::Kind key{std::string(to_view(version)), std::string(to_view(kind))};
    declare(
        host, path, [&](model::Interest & interest) -> auto& { return interest.objects[key]; });
  }

  static const hoist_value* argument(const hoist_host* host, hoist_text name, hoist_text description) noexcept {
    Instance& instance = Instance::of(host);
    if (instance.creating_) instance.declarations_.arguments.emplace_back(to_view(name), to_view(description));
    return instance.arguments_[to_view(name)].raw();
  }

  static const hoist_value* string(const hoist_host* host, hoist_text text) noexcept {
    return view(host).environment().with_pool([text](auto& pool) { return pool.string(to_view(text)).raw(); });
  }
  static const hoist_resource* resource(const hoist_host* host, const hoist_value* name) noexcept {
    return &view(host).cluster().resource(Value(name)).abi;
  }
  static const hoist_label* label(const hoist_host* host, const hoist_value* key) noexcept {
    return &view(host).cluster().label(Value(key)).abi();
  }

  static const hoist_pod* pod(const hoist_host* host, hoist_pod_id pod) noexcept {
    const model::Cluster& cluster = view(host).cluster();
    return cluster.has(PodId(pod)) ? &cluster.pod(PodId(pod)).abi : nullptr;
  }
  template <auto List>
  static const hoist_pod_id* list(const hoist_host* host, hoist_node_id node, uint32_t* count) noexcept {
    const model::Cluster& cluster = view(host).cluster();
    const auto pods = node < cluster.capacity() ? (cluster.*List)(NodeId(node)) : std::span<const PodId>();
    *count = static_cast<uint32_t>(pods.size());
    return reinterpret_cast<const hoist_pod_id*>(pods.data());
  }
  static void* shape(const hoist_host* host, hoist_pod_id pod) noexcept {
    if (!view(host).cluster().has(PodId(pod))) return nullptr;
    try {
      return view(host).compiled_shape(Instance::of(host), PodId(pod)).compiled;
    } catch (const PluginFailure&) {
      return nullptr;
    }
  }
  static void invalidate(const hoist_host* host, const void* shape, hoist_node_id node) noexcept {
    drop_cached(host, shape, node);
    if (view(host).in_lasting_event()) wake_refused(host, shape);
  }
  static void drop_cached(const hoist_host* host, const void* shape, hoist_node_id node) noexcept {
    Instance::of(host).invalidate(shape, NodeId(node));
  }
  static void wake_refused(const hoist_host* host, const void* shape) noexcept {
    Instance::of(host).wake_refused(shape);
  }

  static const hoist_demand* demands(const hoist_host* host, hoist_pod_id pod, uint32_t* count) noexcept {
    const model::Cluster& cluster = view(host).cluster();
    const auto list = cluster.has(PodId(pod)) ? cluster.abi_demands(PodId(pod)) : std::span<const hoist_demand>();
    *count = static_cast<uint32_t>(list.size());
    return list.data();
  }
  static void job(const hoist_host* host, hoist_pod_id pod, hoist_job* result) noexcept {
    if (view(host).job_plugins().empty() || !view(host).cluster().has(PodId(pod))) return;
    hoist_job found = job_of(view(host), PodId(pod));
    found.size = std::min(found.size, result->size);
    std::memcpy(result, &found, found.size);
  }

  static uint32_t time_passes(const hoist_host* host) noexcept {
    return view(host).environment().time_passes() ? 1 : 0;
  }
  static hoist_time now(const hoist_host* host) noexcept { return view(host).environment().now; }
  static void wake(const hoist_host* host, hoist_pod_id pod, hoist_time when) noexcept {
    Environment& environment = view(host).environment();
    environment.wake_requests.add({PodId(pod), when > environment.now ? when : 0});
  }
  static void set_timer(const hoist_host* host, hoist_time when) noexcept {
    view(host).set_timer(Instance::of(host), when);
  }

  template <Value Input::*Form>
  static const hoist_value* input(const hoist_host* host, hoist_text name, hoist_text* path) noexcept {
    Instance::of(host).declarations_.inputs.emplace(to_view(name));
    const auto& inputs = view(host).environment().options.inputs;
    const auto found = inputs.find(to_view(name));
    if (found == inputs.end()) return nullptr;
    *path = to_text(found->second.path);
    if (Form == &Input::content && !found->second.error.empty()) Instance::of(host).failure_ = found->second.error;
    return (found->second.*Form).raw();
  }

  template <auto Parse>
  static hoist_status parse(const hoist_host* host, hoist_text text, const hoist_value** result,
                            hoist_text* error) noexcept {
    try {
      *result = view(host).environment().with_pool(
          [text](auto& pool) { return Parse(pool, to_view(text), "document").raw(); });
      return HOIST_OK;
    } catch (const model::InputError& fault) {
      *error = to_text(Instance::of(host).parse_error_ = fault.what());
      return HOIST_FAILED;
    }
  }

  static void watch_by_name(const hoist_host* host, hoist_text version, hoist_text kind, hoist_text name) noexcept {
    Instance& instance = Instance::of(host);
    if (!instance.creating_) return log(host, HOIST_LOG_ERROR, to_text("a kind can be narrowed only during create"));
    const model::Kind key{std::string(to_view(version)), std::string(to_view(kind))};
    instance.declarations_.interest.only_names[key].emplace(to_view(name));
  }

  static hoist_status parse_briefly(const hoist_host* host, hoist_text text, const hoist_value** result,
                                    hoist_text* error) noexcept {
    Instance& instance = Instance::of(host);
    try {
      // The text may lie in the last result.
      auto pool = std::make_unique<model::ValuePool>();
      *result = document::parse(*pool, to_view(text), "document").raw();
      instance.brief_pool_ = std::move(pool);
      return HOIST_OK;
    } catch (const model::InputError& fault) {
      *error = to_text(instance.parse_error_ = fault.what());
      return HOIST_FAILED;
    }
  }

  static void request_callback(const hoist_host* host) noexcept {
    Instance::of(host).request_callback();
    if (const auto& notify = view(host).environment().options.callback_requested) notify();
  }
  static uint32_t role(const hoist_host* host) noexcept {
    const Environment& environment = view(host).environment();
    if (environment.options.mode != Mode::live) return HOIST_ROLE_OFFLINE;
    return environment.leading ? HOIST_ROLE_LEADER : HOIST_ROLE_STANDBY;
  }
  static uint32_t replaying(const hoist_host* host) noexcept { return view(host).environment().replaying ? 1 : 0; }
  static uint32_t may_call_out(const hoist_host* host) noexcept {
    const Options& options = view(host).environment().options;
    return options.mode == Mode::live || options.call_out ? 1 : 0;
  }
  static hoist_text pod_uid(const hoist_host* host, hoist_pod_id pod) noexcept {
    const auto& look_up = view(host).environment().options.pod_uid;
    const model::Cluster& cluster = view(host).cluster();
    const bool is_known = look_up && cluster.has(PodId(pod)) && !cluster.pod(PodId(pod)).is_placeholder();
    return to_text(Instance::of(host).uid_ = is_known ? look_up(name_of(cluster, PodId(pod)).text()) : "");
  }

  static void send_write(const hoist_host* host, const hoist_write* write) noexcept {
    if (write->verb > HOIST_WRITE_DELETE) return log(host, HOIST_LOG_ERROR, to_text("a write has an unknown verb"));
    if (role(host) == HOIST_ROLE_LEADER) view(host).environment().outbox.to_send.push_back(action_of(*write));
  }
  static void keep_write(const hoist_host* host, const hoist_write* write) noexcept {
    if (write->verb > HOIST_WRITE_JSON_PATCH) return log(host, HOIST_LOG_ERROR, to_text("only a patch can be kept"));
    view(host).environment().outbox.to_keep.push_back(action_of(*write));
  }
  static void record_event(const hoist_host* host, const hoist_reference* object, hoist_text reason, hoist_text note,
                           uint32_t is_warning) noexcept {
    if (role(host) != HOIST_ROLE_LEADER) return;
    view(host).environment().outbox.events.push_back({Instance::of(host).name(), action_of({.object = *object}),
                                                      std::string(to_view(reason)), std::string(to_view(note)),
                                                      is_warning != 0});
  }

  static const void* extension(const hoist_host* host, const char* name) noexcept {
    static constexpr hoist_services services{sizeof services,
                                             time_passes,
                                             now,
                                             wake,
                                             set_timer,
                                             input<&Input::content>,
                                             parse<document::parse>,
                                             parse<document::parse_as_written>,
                                             input<&Input::text>,
                                             watch_by_name,
                                             parse_briefly,
                                             drop_cached,
                                             wake_refused,
                                             request_callback,
                                             role,
                                             replaying,
                                             may_call_out,
                                             pod_uid};
    static constexpr hoist_writes writes{sizeof writes, send_write, keep_write, record_event};
    const std::string_view id(name);
    if (id == HOIST_WRITES && view(host).environment().options.mode == Mode::live) return &writes;
    if (id == HOIST_TRIAL) return &trial_api;
    if (id == HOIST_SERVICES) return &services;
    return nullptr;
  }
};

const hoist_host host_api{.size = sizeof(hoist_host),
                          .extension = HostApi::extension,
                          .fail = HostApi::fail,
                          .log = HostApi::log,
                          .declare_pod_field = HostApi::declare_pod_field,
                          .declare_node_field = HostApi::declare_node_field,
                          .declare_object_field = HostApi::declare_object_field,
                          .argument = HostApi::argument,
                          .string = HostApi::string,
                          .resource = HostApi::resource,
                          .label = HostApi::label,
                          .pod = HostApi::pod,
                          .pods_on = HostApi::list<&model::Cluster::pods_on>,
                          .reservations_on = HostApi::list<&model::Cluster::nominated_pods>,
                          .shape = HostApi::shape,
                          .invalidate = HostApi::invalidate,
                          .demands = HostApi::demands,
                          .job = HostApi::job};

}  // namespace hoist::engine
