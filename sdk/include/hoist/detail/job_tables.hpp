#pragma once

#include <hoist/abi.h>

#include <hoist/detail/adapter.hpp>
#include <hoist/job.hpp>
#include <hoist/plugin_memory.hpp>

/// The tables of Jobs and Memory for a plugin class.
namespace hoist::detail {

template <class P>
hoist_status call_describe_job(void* self, const hoist_pod* pod, void* shape, hoist_job* raw) {
  return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) {
    const JobInfo job = plugin.describe_job(PodState(pod), typed);
    raw->name = job.name.raw();
    raw->members = reinterpret_cast<const hoist_pod_id*>(job.members.data());
    raw->member_count = static_cast<uint32_t>(job.members.size());
    raw->spare = job.spare;
    raw->role = job.role;
    raw->role_spare = job.role_spare;
    raw->evictable_from = job.evictable_from;
  });
}

template <class P>
inline constexpr hoist_jobs jobs_table{sizeof(hoist_jobs), call_describe_job<P>};

template <class P>
hoist_status call_export_memory(void* self, const hoist_notes* notes) {
  return Adapter<P>::call(self, [&](P& plugin) { plugin.export_memory(MemoryWriter(notes)); });
}

template <class P>
hoist_status call_import_memory(void* self, const hoist_pod* pod, void* shape, hoist_text key, hoist_text content) {
  return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) {
    plugin.import_memory(PodState(pod), typed, MemoryNote(key, content));
  });
}

template <class P>
inline constexpr hoist_memory memory_table{sizeof(hoist_memory), call_export_memory<P>, call_import_memory<P>};

}  // namespace hoist::detail
