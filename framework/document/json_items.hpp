#pragma once

#include <memory>

#include "document/source.hpp"
#include "document/tree_builder.hpp"

namespace hoist::document {

/// A faster way through the items of a JSON list, which are nearly all of a cluster's dump. It reads many at a time
/// with simdjson, and makes the values that json.cpp would, with the same lines.
///
/// It reports nothing. At an item that is malformed, repeats a key, or is past a limit, it stops, and leaves that item
/// to json.cpp. So each error and warning has one source.
class JsonItems {
 public:
  JsonItems(Source& source, TreeBuilder& builder);
  JsonItems(const JsonItems&) = delete;
  JsonItems& operator=(const JsonItems&) = delete;
  ~JsonItems();

  /// Call this right after an item of a list. Reads any number of further objects, each with the comma before it.
  void read();

 private:
  class Window;

  Source& source_;
  TreeBuilder& builder_;
  std::unique_ptr<Window> window_;
  size_t pause_ = 0;  ///< how many more items to leave to json.cpp
};

}  // namespace hoist::document
