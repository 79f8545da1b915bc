#pragma once

#include <cstddef>
#include <hoist/value.hpp>
#include <memory_resource>
#include <span>
#include <string_view>
#include <vector>

namespace hoist::model {

/// Makes and owns values, one copy of each. Nothing is freed before the pool is: a process that runs for long moves
/// what it still needs to a new pool now and then.
///
/// Values may be read from any thread. Making them needs a lock around the pool.
class ValuePool {
 public:
  ValuePool();

  Value string(std::string_view text) { return scalar(HOIST_TYPE_STRING, text); }
  /// `text` is kept as it is, so that quantities stay exact.
  Value number(std::string_view text) { return scalar(HOIST_TYPE_NUMBER, text); }
  Value number(int64_t number);
  Value boolean(bool truth) { return scalar(HOIST_TYPE_BOOLEAN, truth ? "true" : "false"); }
  Value array(std::span<const Value> items);
  /// Reorders `members`. Null members are left out, and of equal keys the last stands.
  Value object(std::span<Member> members);

  /// `object` with the member at `path` replaced, or removed if `value` is null. Missing objects on the way are made.
  Value with(Value object, std::span<const std::string_view> path, Value value);
  Value with(Value object, std::initializer_list<std::string_view> path, Value value) {
    return with(object, std::span(path.begin(), path.size()), value);
  }
  /// The equal of a value from another pool.
  Value copy(Value foreign);

  /// Above every id so far.
  size_t id_end() const { return by_id_.size(); }
  size_t bytes() const { return bytes_ + slots_.size() * sizeof(Slot) + by_id_.size() * sizeof(Value); }

 private:
  /// With the hash here, neither a probe that fails nor growing touches a value, which is seldom in the cache.
  struct Slot {
    uint32_t hash = 0;
    uint32_t id = 0;  ///< 0 if the slot is free
  };

  Value scalar(uint32_t type, std::string_view text);
  Value intern(uint32_t type, size_t count, std::span<const std::byte> content);
  void grow();

  std::pmr::monotonic_buffer_resource arena_;
  std::vector<Slot> slots_;
  std::vector<const hoist_value*> by_id_;
  std::vector<Value> flattened_;
  size_t bytes_ = 0;
};

}  // namespace hoist::model
