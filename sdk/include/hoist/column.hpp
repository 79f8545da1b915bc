#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace hoist {

namespace detail {

template <class T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr std::align_val_t alignment{64};

  CacheLineAllocator() = default;
  template <class Other>
  explicit CacheLineAllocator(const CacheLineAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), alignment)); }
  void deallocate(T* data, size_t /*count*/) { ::operator delete(data, alignment); }
  bool operator==(const CacheLineAllocator&) const = default;
};

}  // namespace detail

/// A vector with an entry for each node, aligned so that no wide load straddles two cache lines.
template <class T>
using Column = std::vector<T, detail::CacheLineAllocator<T>>;

}  // namespace hoist
