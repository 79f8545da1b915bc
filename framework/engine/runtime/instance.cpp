#include "engine/runtime/instance.hpp"

#include <algorithm>
#include <cstring>
#include <hoist/suggest.hpp>
#include <utility>

#include "document/document.hpp"
#include "engine/runtime/faults.hpp"
#include "engine/runtime/log.hpp"
#include "model/input_error.hpp"

namespace hoist::engine {
namespace {

/// Copies the members of a table that both the host and the plugin know. Either may be of a later ABI version.
template <class Table>
void copy_table(Table& ours, const void* theirs) {
  if (theirs != nullptr)
    std::memcpy(&ours, theirs, std::min<size_t>(*static_cast<const uint32_t*>(theirs), sizeof ours));
}

template <class Function>
AnyFunction erased(Function function) {
  return reinterpret_cast<AnyFunction>(function);
}

}  // namespace

Instance::Instance(InstanceOwner owner, uint32_t number, loader::PluginConfig config)
    : stats{config.name},
      owner_(owner),
      number_(number),
      config_(std::move(config)),
      host_(owner.host_api),
      timed_(owner.environment.options.time_plugins),
      self_(nullptr, config_.plugin->destroy) {
  host_.context = this;
  host_.cluster = &owner.cluster.abi();
  try {
    create();
    read_tables();
  } catch (const model::InputError& error) {
    throw model::InputError("plugin " + name() + " (" + config_.library.string() + "): " + error.what());
  }
}

Instance::~Instance() {
  const CallFrame frame(*this, erased(config_.plugin->destroy));
  self_.reset();
}

void Instance::create() {
  watch_this_thread();
  note_library(reinterpret_cast<const void*>(config_.plugin->create), name(), config_.library.native(),
               config_.loaded_from.native());
  arguments_ = owner_.environment.with_pool([this](auto& pool) { return document::parse(pool, config_.args, "args"); });
  void* self = nullptr;
  const CallFrame frame(*this, erased(config_.plugin->create));
  call_stack.creating = true;
  const hoist_status status = config_.plugin->create(&host_, &self);
  call_stack.creating = creating_ = false;
  if (status == HOIST_OK) self_.reset(self);
  if (status != HOIST_OK || !failure_.empty()) {
    throw model::InputError(failure_.empty() ? "it failed to start, and gave no cause" : failure_);
  }

  std::vector<std::string_view> known;
  for (const auto& [argument, description] : declarations_.arguments) known.emplace_back(argument);
  for (const Member given : arguments_.members()) {
    const std::string key(given.key.text());
    if (std::find(known.begin(), known.end(), key) == known.end()) {
      throw model::InputError("unknown argument \"" + key + "\"" +
                              (known.empty() ? "; it takes none" : suggest(key, known)));
    }
  }
}

void Instance::read_tables() {
  const auto read = [this](auto& table, const char* id) { copy_table(table, config_.plugin->extension(self(), id)); };
  read(tables_.shapes, HOIST_SHAPES);
  read(tables_.events, HOIST_EVENTS);
  read(tables_.pre_filter, HOIST_PRE_FILTER);
  read(tables_.filter, HOIST_FILTER);
  read(tables_.score, HOIST_SCORE);
  read(tables_.choice, HOIST_CHOICE);
  read(tables_.commit, HOIST_COMMIT);
  read(tables_.post_filter, HOIST_POST_FILTER);
  read(tables_.order, HOIST_ORDER);
  read(tables_.report, HOIST_REPORT);
  read(tables_.batch, HOIST_BATCH);
  read(tables_.placement, HOIST_PLACEMENT);
  read(tables_.jobs, HOIST_JOBS);
  read(tables_.memory, HOIST_MEMORY);
  if (owner_.environment.options.cache) read(tables_.bounds, HOIST_BOUNDS);

  if (tables_.score.scale > HOIST_SCALE_TO_RANGE) throw model::InputError("its Score has an unknown scale");
  if (tables_.bounds.score_range != nullptr && tables_.bounds.score_in_range == nullptr) {
    throw model::InputError("its Bounds has score_range, but lacks score_in_range");
  }
  const hoist_order& order = tables_.order;
  if (order.size != 0 && (order.push == nullptr || order.erase == nullptr || order.pop == nullptr)) {
    throw model::InputError("its Order lacks push, erase or pop");
  }
  if (tables_.batch.size != 0 && (tables_.batch.name == nullptr || tables_.batch.terms == nullptr)) {
    throw model::InputError("its Batch lacks name or terms");
  }
  // A dependency that a later host may define is safe to take as "anything".
  for (uint32_t* depends : {&tables_.filter.depends, &tables_.score.depends}) {
    if (*depends > HOIST_DEPENDS_ON_NODE_AND_PODS) *depends = HOIST_DEPENDS_ON_ANYTHING;
  }
}

bool Instance::has_extension_point() const {
  const Tables& t = tables_;
  // The C++ layer subscribes every plugin to node events, so those do not count.
  const bool follows = t.events.pod || t.events.reservation || t.events.object || t.events.timer ||
                       t.events.quota_hold || t.events.callback;
  return follows || t.pre_filter.size + t.filter.size + t.score.size + t.choice.size + t.commit.size +
                            t.post_filter.size + t.order.size + t.report.size + t.batch.size + t.placement.size +
                            t.jobs.size >
                        0;
}

std::string_view Instance::name_of_call(AnyFunction function) const {
  const Tables& t = tables_;
  const std::initializer_list<std::pair<AnyFunction, std::string_view>> names{
      {erased(config_.plugin->create), "its constructor"},
      {erased(config_.plugin->destroy), "its destructor"},
      {erased(t.shapes.compile), "compile"},
      {erased(t.pre_filter.pre_filter), "pre_filter"},
      {erased(t.filter.filter), "filter"},
      {erased(t.filter.explain), "filter or explain"},
      {erased(t.score.score), "score"},
      {erased(t.bounds.filter_needs), "filter_needs"},
      {erased(t.bounds.eviction_matters), "eviction_matters"},
      {erased(t.bounds.protection_group), "protection_group"},
      {erased(t.bounds.orders_by_age), "orders_by_age"},
      {erased(t.bounds.score_ceilings), "score_ceilings"},
      {erased(t.bounds.score_range), "score_range"},
      {erased(t.bounds.score_in_range), "score_in_range"},
      {erased(t.choice.choose), "choose_nodes"},
      {erased(t.post_filter.post_filter), "post_filter"},
      {erased(t.post_filter.post_filter_batch), "post_filter_batch"},
      {erased(t.post_filter.hold_batch), "hold_batch"},
      {erased(t.commit.accept), "accept"},
      {erased(t.commit.apply), "apply"},
      {erased(t.commit.protects), "protects"},
      {erased(t.commit.permit), "permit"},
      {erased(t.commit.ready_to_bind), "ready_to_bind"},
      {erased(t.commit.bind), "bind_pod"},
      {erased(t.commit.post_bind), "post_bind"},
      {erased(t.commit.unreserve), "unreserve"},
      {erased(t.events.node), "on_node"},
      {erased(t.events.pod), "on_pod"},
      {erased(t.events.reservation), "on_reservation"},
      {erased(t.events.quota_hold), "on_quota_hold"},
      {erased(t.events.object), "on_object"},
      {erased(t.events.timer), "on_timer"},
      {erased(t.events.callback), "on_callback"},
      {erased(t.order.push), "push"},
      {erased(t.order.erase), "erase"},
      {erased(t.order.pop), "pop"},
      {erased(t.batch.name), "batch"},
      {erased(t.batch.terms), "terms"},
      {erased(t.batch.urgent), "urgent"},
      {erased(t.batch.runs_forever), "runs_forever"},
      {erased(t.batch.arrange), "arrange_batch"},
      {erased(t.batch.domains), "batch_domains"},
      {erased(t.batch.awaited), "awaited_members"},
      {erased(t.placement.plan), "plan"},
      {erased(t.jobs.describe), "describe_job"},
      {erased(t.report.measure), "measure"},
      {erased(t.report.account), "account"},
      {erased(t.report.may_ask_for_nodes), "may_ask_for_nodes"},
      {erased(t.report.details), "details"},
      {erased(t.memory.save), "export_memory"},
      {erased(t.memory.restore), "import_memory"}};
  const auto* found = std::ranges::find(names, function, [](const auto& entry) { return entry.first; });
  return found != names.end() ? found->second : "a call from the host";
}

void Instance::add_time(AnyFunction function, double seconds) {
  stats.seconds += seconds;
  const std::array<AnyFunction, timed_points.size()> points{
      erased(tables_.pre_filter.pre_filter), erased(tables_.filter.filter), erased(tables_.score.score),
      erased(tables_.post_filter.post_filter), erased(tables_.commit.accept)};
  const auto* point = std::ranges::find(points, function);
  if (point != points.end()) seconds_by_point[point - points.begin()] += seconds;
}

void Instance::throw_failure() {
  const std::string cause = std::exchange(failure_, {});
  if (cause.find('"' + name() + '"') != std::string::npos) throw PluginFailure(cause);
  throw PluginFailure("plugin " + name() + " failed: " + (cause.empty() ? "it gave no cause" : cause));
}

void Instance::filter(const Shape& shape, Nodes nodes) {
  ++stats.filter_calls;
  stats.nodes_filtered += nodes.count();
  hoist_nodes raw = nodes.raw();
  call(tables_.filter.filter, shape.compiled, &raw);
}

void Instance::score(const Shape& shape, Nodes nodes, int32_t* scores) {
  ++stats.score_calls;
  stats.nodes_scored += nodes.count();
  call(tables_.score.score, shape.compiled, &nodes.raw(), scores);
}

Shape& Instance::shape_of(Value body) {
  const Value fields =
      owner_.environment.with_pool([&](auto& pool) { return declarations_.interest.pod.project(pool, body); });
  Shape& shape = shapes_[fields];
  shape.fields = fields;
  return shape;
}

Shape& Instance::shape_at(void* compiled) {
  Shape& shape = alike_shapes_[compiled];
  shape.compiled = compiled;
  return shape;
}

void Instance::compile_once(Shape& shape) {
  if (shape.failure) throw PluginFailure(*shape.failure);
  if (tables_.shapes.compile == nullptr) {
    shape.compiled = const_cast<hoist_value*>(shape.fields.raw());  // NOLINT(*-const-cast): the ABI says it is const
    return;
  }
  try {
    void* compiled = nullptr;
    call(tables_.shapes.compile, shape.fields.raw(), &compiled, &shape.skips);
    if (compiled == nullptr) throw PluginFailure("plugin " + name() + " failed: it compiled a null shape");
    shape.compiled = compiled;
  } catch (const PluginFailure& failure) {
    shape.failure = std::make_unique<std::string>(failure.what());
    throw;
  }
}

void Instance::watch(Shape& shape) {
  const auto [first, last] = watched_.equal_range(shape.compiled);
  if (std::none_of(first, last, [&](const auto& entry) { return entry.second == &shape; })) {
    watched_.emplace(shape.compiled, &shape);
  }
}

std::string Instance::apply(const hoist_pod& pod, const Shape& shape, NodeId node, const hoist_binding& binding) {
  const CallFrame frame(*this, erased(tables_.commit.apply), &pod);
  tables_.commit.apply(self_.get(), &pod, shape.compiled, index(node), &binding);
  if (failure_.empty()) return {};
  std::string failure = "plugin " + name() + " failed after its pod was accepted: " + std::exchange(failure_, {});
  // Only the committing worker calls `apply`, so View::log, which is silent on all but the main worker, would lose
  // this.
  write_log(HOIST_LOG_ERROR, failure);
  return failure;
}

void Instance::wake_refused(const void* compiled) {
  const bool refuses = tables_.pre_filter.size + tables_.filter.size + tables_.choice.size + tables_.commit.size > 0;
  // While the host replays, no pod has been tried yet.
  if (refuses && !owner_.environment.replaying) owner_.environment.wake_requests.add({no_pod, 0, this, compiled});
}

void Instance::invalidate(const void* compiled, NodeId node) {
  const size_t capacity = owner_.cluster.capacity();
  if (node != no_node && index(node) >= capacity) return;
  ++invalidations_;
  if (compiled == nullptr) {
    if (node == no_node) {
      ++epoch_;
    } else {
      invalidated_.add(node, capacity);
    }
    return;
  }
  for (auto [entry, last] = watched_.equal_range(compiled); entry != last; ++entry) {
    for (CachedResult* result : {entry->second->filter.result.get(), entry->second->score.result.get()}) {
      if (result == nullptr || !result->epoch) continue;
      if (node == no_node || result->invalidated.size() >= capacity) {
        result->epoch.reset();
      } else {
        result->invalidated.push_back(node);
      }
    }
  }
}

}  // namespace hoist::engine
