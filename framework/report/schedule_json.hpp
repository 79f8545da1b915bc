#pragma once

#include "offline/schedule.hpp"
#include "report/json_writer.hpp"

namespace hoist::report {

/// Writes members of the open object, so that a command like `schedule` can add its own.
void write_members(JsonWriter& json, const offline::ScheduleResult& result);

/// Writes a member of the open object for each list, such as "devices".
void write_details(JsonWriter& json, const std::vector<engine::Detail>& details);

/// An array of objects with "pod" and "message".
void write_unschedulable(JsonWriter& json, const std::vector<engine::Unschedulable>& pending);

/// An array of "namespace/name".
void write_pods(JsonWriter& json, const std::vector<engine::PodName>& pods);

}  // namespace hoist::report
