#pragma once

#include <array>
#include <hoist/detail/batch_tables.hpp>
#include <hoist/detail/bounds_table.hpp>
#include <hoist/detail/commit_tables.hpp>
#include <hoist/detail/cycle_tables.hpp>
#include <hoist/detail/job_tables.hpp>
#include <hoist/detail/state_tables.hpp>

// The version of a plugin that states none. hoist_add_plugin sets it to the project's.
#ifndef HOIST_PLUGIN_VERSION
#define HOIST_PLUGIN_VERSION ""
#endif

/// Describes plugin classes to the host.
namespace hoist::detail {

template <class P>
const void* find_table(void* /*self*/, const char* name) {
  const std::string_view id(name);
  if (id == HOIST_SHAPES) return &shapes_table<P>;
  if (id == HOIST_EVENTS) return &events_table<P>;
  if (id == HOIST_BOUNDS) return &bounds_table<P>;
  if constexpr (has_pre_filter<P>()) {
    if (id == HOIST_PRE_FILTER) return &pre_filter_table<P>;
  }
  if constexpr (has_filter<P>()) {
    if (id == HOIST_FILTER) return &filter_table<P>;
  }
  if constexpr (has_score<P>()) {
    if (id == HOIST_SCORE) return &score_table<P>;
  }
  if constexpr (has_choose_nodes<P>()) {
    if (id == HOIST_CHOICE) return &choice_table<P>;
  }
  if constexpr (commits<P>()) {
    if (id == HOIST_COMMIT) return &commit_table<P>;
  }
  if constexpr (post_filters<P>()) {
    if (id == HOIST_POST_FILTER) return &post_filter_table<P>;
  }
  if constexpr (has_batch<P>()) {
    if (id == HOIST_BATCH) return &batch_table<P>;
  }
  if constexpr (has_plan<P>()) {
    if (id == HOIST_PLACEMENT) return &placement_table<P>;
  }
  if constexpr (has_pop<P>()) {
    if (id == HOIST_ORDER) return &order_table<P>;
  }
  if constexpr (reports<P>()) {
    if (id == HOIST_REPORT) return &report_table<P>;
  }
  if constexpr (has_describe_job<P>()) {
    if (id == HOIST_JOBS) return &jobs_table<P>;
  }
  if constexpr (has_export_memory<P>() || has_import_memory<P>()) {
    if (id == HOIST_MEMORY) return &memory_table<P>;
  }
  return nullptr;
}

template <class P>
constexpr hoist_plugin describe(const char* name) {
  hoist_plugin plugin{sizeof plugin, 0, name, HOIST_PLUGIN_VERSION, "", nullptr, nullptr, find_table<P>};
  if constexpr (requires { P::version; }) plugin.version = P::version;
  if constexpr (requires { P::description; }) plugin.description = P::description;
  if constexpr (requires { P::shared; }) plugin.flags = P::shared ? HOIST_PLUGIN_SHARED : 0;
  plugin.create = [](const hoist_host* host, void** self) {
    return guard(host, [&] { *self = new Adapter<P>(host); });  // NOLINT(*-owning-memory): destroy frees it
  };
  plugin.destroy = [](void* self) { delete &Adapter<P>::of(self); };  // NOLINT(*-owning-memory)
  return plugin;
}

/// The text of HOIST_PLUGINS' arguments, cut into names.
template <size_t Size>
struct Names {
  constexpr Names(const char (&list)[Size]) {  // NOLINT: converts a literal to a template argument
    for (size_t i = 0; i < Size; ++i) text[i] = list[i] == ',' || list[i] == ' ' ? '\0' : list[i];
  }

  /// The class name at this position in the list, without its namespace.
  constexpr const char* at(size_t wanted) const {
    size_t start = 0;
    for (size_t i = 0; i < Size; ++i) {
      if (text[i] == '\0' && i > start && wanted-- == 0) break;
      if (text[i] == '\0' || text[i] == ':') start = i + 1;
    }
    return &text[start];
  }

  std::array<char, Size> text{};
};

template <Names names, class... Plugins>
class Library {
  static constexpr auto stored_names = names;
  static constexpr auto plugins = []<size_t... I>(std::index_sequence<I...>) {
    return std::array{describe<Plugins>(stored_names.at(I))...};
  }
  (std::index_sequence_for<Plugins...>());
  static constexpr auto pointers = []<size_t... I>(std::index_sequence<I...>) { return std::array{&plugins[I]...}; }
  (std::index_sequence_for<Plugins...>());

 public:
  static constexpr hoist_library entry{HOIST_ABI_MAJOR, HOIST_ABI_MINOR, sizeof...(Plugins), pointers.data()};
};

}  // namespace hoist::detail
