#pragma once

#include <hoist/ids.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "document/source.hpp"

/// Traces: nodes or pods as CSV, with the columns of Alibaba's openb trace.
namespace hoist::manifest {

/// The annotations that say, in seconds, when a pod arrives in a replay and how long it runs once placed.
inline constexpr std::string_view arrival_annotation = "hoist.dev/arrival-seconds";
inline constexpr std::string_view run_annotation = "hoist.dev/run-seconds";

/// Null unless `text` is a number of seconds from 0 to 4e9, so that the sum of two is still a Time.
std::optional<Time> parse_seconds(std::string_view text);

/// Whether `path` ends in .csv, in upper or lower case.
bool has_csv_name(std::string_view path);
/// Whether the first line names a trace's columns, or the source's name ends in .csv and one of its first lines does.
bool is_trace(document::Source& source);

/// The rows as JSON manifests, each on the line that it has in the file. Throws InputError.
std::string trace_manifests(document::Source& source);

}  // namespace hoist::manifest
