#pragma once

#include <cstddef>
#include <cstdint>
#include <hoist/value.hpp>

/// Streams of JSON or YAML documents, of any length, read in the memory of one object.
///
/// The values that a Sink gets are transient: they last until the call returns and are not interned, so they have no
/// id, and comparing two of them means nothing. ValuePool::copy makes them last.
namespace hoist::document {

/// Of a document, or of an item of a list: the text of each value plus `value_overhead`, with aliases expanded.
inline constexpr size_t max_object_size = size_t{32} << 20;
inline constexpr size_t value_overhead = 16;
inline constexpr size_t max_depth = 200;
/// Past `max_object_size`, aliases may add this many times what a stream has spelt out.
inline constexpr size_t max_alias_ratio = 100;

/// The line on which a transient value starts, from 1. An interned value has none, and gives 0.
inline uint32_t line_of(Value transient) { return transient && transient.id() == 0 ? transient.raw()->host_data : 0; }

class Sink {
 public:
  virtual ~Sink() = default;

  /// Offers an element of a document that is an array, or of a document's `items`. `head` has the members that came
  /// before `items`. An element that is taken is left out of the document; after one is declined, the rest stay too.
  virtual bool item(Value /*item*/, Value /*head*/) { return false; }
  /// Not called for an empty document.
  virtual void document(Value document) = 0;
  /// An object has `key` twice, and the later one stands. `outermost` says that the object is a document.
  virtual void repeated_key(Value /*key*/, bool /*outermost*/) {}
  /// If true, numbers and booleans arrive as strings, and those of YAML are spelt as in the source.
  virtual bool wants_scalars_as_written() const { return false; }
  /// A sink for JSON that is in memory already may lift the limit: such text has no aliases that could expand.
  virtual size_t object_size_limit() const { return max_object_size; }
};

}  // namespace hoist::document
