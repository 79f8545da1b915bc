#include "engine/runtime/details.hpp"

#include "engine/runtime/log.hpp"

namespace hoist::engine {

void add_details(View& view, Instance& instance, PodId pod, NodeId node, std::vector<Detail>& details) {
  const auto describe = instance.tables().report.details;
  if (describe == nullptr) return;
  const auto add = [](void* rows, hoist_text list, const hoist_text* cells, uint32_t count) noexcept {
    Detail& row = static_cast<std::vector<Detail>*>(rows)->emplace_back(Detail{std::string(to_view(list)), {}});
    row.cells.reserve(count);
    for (size_t i = 0; i < count; ++i) row.cells.emplace_back(to_view(cells[2 * i]), to_view(cells[2 * i + 1]));
  };
  const hoist_details sink{sizeof sink, &details, add};
  try {
    instance.call(describe, &view.cluster().pod(pod).abi, view.compiled_shape(instance, pod).compiled, index(node),
                  &sink);
  } catch (const PluginFailure& failure) {
    write_log(HOIST_LOG_ERROR, failure.what());
  }
}

}  // namespace hoist::engine
