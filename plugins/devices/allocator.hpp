#pragma once

#include <span>

#include "claim_spec.hpp"

namespace hoist::devices {

/// A claim to allocate. Its namespace and name are only for messages.
struct Wanted {
  const ClaimSpec* spec = nullptr;
  Value space;
  Value name;
};

/// Finds devices for several claims together. The solution is the first in kube-scheduler's order: depth first, by
/// claim, request, alternative and device. Unlike kube-scheduler it tries each set of devices once, and after one
/// device has led nowhere it skips those that no request can tell from that one.
class Allocator {
 public:
  enum class Outcome : uint8_t { found, impossible, gave_up };

  /// How many devices one search may try.
  static constexpr uint32_t most_steps = 100'000;

  /// With `skip_faulty_pools`, a pool that is incomplete or invalid has no devices, where it would be an error.
  explicit Allocator(bool skip_faulty_pools) : skip_faulty_pools_(skip_faulty_pools) {}

  /// Leaves the books as they were. Throws std::runtime_error for an error that kube-scheduler's search would meet.
  Outcome search(std::span<const Wanted> claims, std::span<const Pool::Run* const> runs);

  /// These two are about the last search, if it found a solution.
  Grants grants_of(size_t claim) const;
  /// Higher for earlier alternatives.
  int32_t preference() const;

 private:
  /// A device that an alternative selects, or at which the scan of that alternative would meet an error.
  struct Candidate {
    uint32_t device;  ///< in `devices_`
    bool is_error;
  };
  struct Option {
    const Alternative* alternative;
    size_t first;  ///< in `candidates_`
    size_t end;
    size_t needed;
  };
  struct Task {
    size_t claim;
    size_t first;  ///< in `options_`
    size_t end;
  };
  struct Pick {
    size_t claim;
    const Alternative* alternative;
    Grant grant;
  };
  struct Seen {
    Device* device;
    uint64_t options = 0;  ///< a bit for each option that has the device as a candidate
  };

  bool prepare(std::span<const Pool::Run* const> runs);
  bool prepare_claim(size_t claim, std::span<const Pool::Run* const> runs);
  void add_option(size_t claim, const Alternative& alternative);
  bool has_all_pools(size_t claim, const Alternative& alternative, std::span<const Pool::Run* const> runs) const;
  [[noreturn]] void fail(size_t claim, const Alternative& alternative, const Device& device) const;
  std::string title_of(size_t claim) const;

  bool serve(size_t task);
  bool fill(size_t task, const Option& option, size_t from, size_t lacking);
  bool is_available(const Device& device, size_t claim, const Alternative& alternative) const;
  bool meets_constraints(const Device& device, size_t claim, const Alternative& alternative) const;
  bool take(Device& device, size_t claim, const Alternative& alternative);
  void put_back();
  bool are_interchangeable(const Seen& left, const Seen& right) const;

  bool skip_faulty_pools_;
  std::span<const Wanted> claims_;
  std::vector<Seen> devices_;
  std::vector<Candidate> candidates_;
  std::vector<Option> options_;
  std::vector<Task> tasks_;
  std::vector<Pick> picks_;
  std::vector<uint32_t> dead_ends_;  ///< a stack: the devices that have led nowhere in each open call of `fill`
  std::vector<Share> shares_;
  /// A shortcut could pass over an error that kube-scheduler would meet, so none is taken if there is any such error.
  bool may_cut_short_ = true;
  uint32_t steps_ = 0;
};

}  // namespace hoist::devices
