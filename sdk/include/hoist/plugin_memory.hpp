#pragma once

#include <hoist/abi/memory.h>

#include <cstring>
#include <hoist/ids.hpp>
#include <hoist/value.hpp>
#include <span>
#include <vector>

/// What a plugin carries over a reload, as notes about pods. abi/memory.h has the contract.
namespace hoist {

/// Takes the notes of the instance that is being replaced.
class MemoryWriter {
 public:
  explicit MemoryWriter(const hoist_notes* raw) : raw_(raw) {}

  void add(PodId pod, std::string_view key, const std::vector<int64_t>& numbers) const {
    const hoist_text content{reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(int64_t)};
    raw_->add(raw_->context, index(pod), to_text(key), content);
  }

 private:
  const hoist_notes* raw_;
};

/// One note, as the new instance receives it. Check `key` and the count, since another version may have written it.
struct MemoryNote {
  MemoryNote(hoist_text its_key, hoist_text content) : key(to_view(its_key)), numbers(content.size / sizeof(int64_t)) {
    if (!numbers.empty()) std::memcpy(numbers.data(), content.data, numbers.size() * sizeof(int64_t));
  }

  std::string_view key;
  std::vector<int64_t> numbers;
};

}  // namespace hoist
