#pragma once

#include <hoist/abi/services.h>

#include "kube/io/event_loop.hpp"
#include "loader/profile.hpp"
#include "model/field_set.hpp"

/// A profile's `sources`: data from outside the cluster, which reaches plugins as objects.
namespace hoist::kube {

inline const model::Kind source_kind{HOIST_SOURCE_API_VERSION, HOIST_SOURCE_KIND};

/// Reads one source, as often as it is asked to.
class SourceReader {
 public:
  SourceReader(EventLoop& loop, loader::Source source) : loop_(loop), source_(std::move(source)) {}

  const loader::Source& source() const { return source_; }
  /// A failure keeps the content of the last success.
  Task<> read();
  /// Why the last `read` failed, or empty.
  const std::string& error() const { return error_; }
  /// The source as a JSON object of `source_kind`.
  std::string object() const;

 private:
  Task<std::string> fetch();

  EventLoop& loop_;
  loader::Source source_;
  std::string content_;  ///< the member `data` or `text`, after a comma
  std::string error_;
};

/// Reads the source once, and returns its object. Logs a failure as a warning.
std::string read_source(const loader::Source& source);

}  // namespace hoist::kube
