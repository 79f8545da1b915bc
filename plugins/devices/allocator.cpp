#include "allocator.hpp"

#include <algorithm>
#include <stdexcept>

namespace hoist::devices {
namespace {

bool is_faulty(const Pool& pool) { return !pool.is_complete || pool.repeated_name; }

bool has_counters_for(const Device& device) {
  return device.holders > 0 || std::all_of(device.draws.begin(), device.draws.end(), [&](const Device::Draw& draw) {
           const Pool::Counter& counter = device.pool->counters[draw.counter];
           return counter.used + draw.amount <= counter.total;
         });
}

[[noreturn]] void raise(const std::string& cause) {
  throw std::runtime_error("running \"DynamicResources\" filter plugin: " + cause);
}

}  // namespace

Allocator::Outcome Allocator::search(std::span<const Wanted> claims, std::span<const Pool::Run* const> runs) {
  claims_ = claims;
  picks_.clear();
  dead_ends_.clear();
  steps_ = 0;
  if (!prepare(runs)) return Outcome::impossible;
  // The picks stay listed, as the solution.
  const auto clear_books = [this] {
    for (const Pick& pick : picks_) pick.grant.book(-1);
  };
  try {
    if (!serve(0)) return steps_ > most_steps ? Outcome::gave_up : Outcome::impossible;
  } catch (...) {
    clear_books();
    throw;
  }
  clear_books();
  return Outcome::found;
}

Grants Allocator::grants_of(size_t claim) const {
  Grants grants;
  for (const Pick& pick : picks_) {
    if (pick.claim == claim) grants.push_back(pick.grant);
  }
  return grants;
}

int32_t Allocator::preference() const {
  constexpr int32_t most_alternatives = 8;
  int32_t sum = 0;
  for (const Task& task : tasks_) {
    for (size_t option = task.first; option < task.end && task.end - task.first > 1; ++option) {
      const auto uses = [&](const Pick& pick) {
        return pick.claim == task.claim && pick.alternative == options_[option].alternative;
      };
      if (std::any_of(picks_.begin(), picks_.end(), uses)) {
        sum += std::max(0, most_alternatives - static_cast<int32_t>(option - task.first));
      }
    }
  }
  return sum;
}

/// Lists each alternative's candidates. Returns false if some request plainly has too few.
bool Allocator::prepare(std::span<const Pool::Run* const> runs) {
  devices_.clear();
  candidates_.clear();
  options_.clear();
  tasks_.clear();
  may_cut_short_ = true;
  for (const Pool::Run* run : runs) {
    if (skip_faulty_pools_ && is_faulty(*run->pool)) continue;
    for (Device* device : run->devices) devices_.push_back({device});
  }
  bool has_enough = true;
  for (size_t claim = 0; claim < claims_.size(); ++claim) has_enough = prepare_claim(claim, runs) && has_enough;
  return has_enough || !may_cut_short_;
}

bool Allocator::prepare_claim(size_t claim, std::span<const Pool::Run* const> runs) {
  bool has_enough = true;
  size_t least = 0;
  for (const ClaimSpec::Request& request : claims_[claim].spec->requests) {
    tasks_.push_back({claim, options_.size(), options_.size() + request.alternatives.size()});
    size_t smallest = SIZE_MAX;
    bool is_possible = false;
    for (const Alternative& alternative : request.alternatives) {
      const bool is_known = !alternative.wants_all || has_all_pools(claim, alternative, runs);
      add_option(claim, alternative);
      Option& option = options_.back();
      if (!is_known) option.needed = 0;
      smallest = std::min(smallest, option.needed);
      is_possible = is_possible || (option.needed > 0 && option.end - option.first >= option.needed);
    }
    least += smallest;
    has_enough = has_enough && is_possible;
  }
  if (least > most_devices) {
    raise(title_of(claim) + ": number of requested devices " + std::to_string(least) + " exceeds the claim limit of " +
          std::to_string(most_devices));
  }
  return has_enough;
}

bool Allocator::has_all_pools(size_t claim, const Alternative& alternative,
                              std::span<const Pool::Run* const> runs) const {
  const auto faulty =
      std::find_if(runs.begin(), runs.end(), [](const Pool::Run* run) { return is_faulty(*run->pool); });
  if (faulty == runs.end() || skip_faulty_pools_) return faulty == runs.end();
  const std::string_view name = alternative.name.text();
  raise(title_of(claim) + ", request " + std::string(name.substr(name.find('/') + 1)) +
        ": asks for all devices, but resource pool " + (*faulty)->pool->title() + " is currently " +
        ((*faulty)->pool->is_complete ? "invalid" : "being updated"));
}

/// An alternative that wants all devices needs those too that it cannot have, and is then impossible.
void Allocator::add_option(size_t claim, const Alternative& alternative) {
  const size_t first = candidates_.size();
  size_t selected = 0;
  for (uint32_t number = 0; number < devices_.size(); ++number) {
    const Device& device = *devices_[number].device;
    const bool is_invalid = static_cast<bool>(device.pool->repeated_name);
    const bool is_free = alternative.is_admin || !device.is_taken();
    if (!is_free && !is_invalid && !alternative.wants_all) continue;
    const Selector::Verdict verdict = is_invalid ? Selector::Verdict::error : alternative.judge(*device.description);
    if (verdict == Selector::Verdict::no) continue;
    if (verdict == Selector::Verdict::error) {
      if (alternative.wants_all) fail(claim, alternative, device);
      candidates_.push_back({number, true});
      may_cut_short_ = false;
      continue;
    }
    if (!alternative.fits_capacity(device, shares_)) continue;
    ++selected;
    if (!is_free || !alternative.tolerates(device) || !has_counters_for(device)) continue;
    candidates_.push_back({number, false});
    devices_[number].options |= uint64_t{1} << options_.size() % 64;
  }
  options_.push_back({&alternative, first, candidates_.size(),
                      alternative.wants_all ? selected : static_cast<size_t>(alternative.count)});
}

std::string Allocator::title_of(size_t claim) const {
  return std::string("claim ").append(claims_[claim].space.text()).append("/").append(claims_[claim].name.text());
}

void Allocator::fail(size_t claim, const Alternative& alternative, const Device& device) const {
  if (const Pool& pool = *device.pool; pool.repeated_name) {
    raise("pool " + std::string(pool.name.text()) + " is invalid: duplicate device name " +
          std::string(pool.repeated_name.text()));
  }
  const DeviceClass& device_class = *alternative.device_class;
  if (device_class.selectors.judge(*device.description) == Selector::Verdict::error) {
    raise("class " + std::string(device_class.name.text()) + ": " + device_class.selectors.error(*device.description));
  }
  raise(title_of(claim) + ": " + alternative.selectors.error(*device.description));
}

/// Serves this request and all later ones.
bool Allocator::serve(size_t task) {
  if (task == tasks_.size()) return true;
  const size_t claim = tasks_[task].claim;
  const size_t granted =
      std::count_if(picks_.begin(), picks_.end(), [&](const Pick& pick) { return pick.claim == claim; });
  for (size_t number = tasks_[task].first; number < tasks_[task].end; ++number) {
    const Option& option = options_[number];
    if (option.needed == 0 || granted + option.needed > most_devices) continue;
    if (fill(task, option, option.first, option.needed)) return true;
  }
  return false;
}

/// Picks `lacking` more devices among the option's candidates from `from` on, and then serves the later requests.
bool Allocator::fill(size_t task, const Option& option, size_t from, size_t lacking) {
  if (lacking == 0) return serve(task + 1);
  const size_t claim = tasks_[task].claim;
  const Alternative& alternative = *option.alternative;
  const size_t floor = dead_ends_.size();
  for (size_t at = from; at < option.end && ++steps_ <= most_steps; ++at) {
    if ((may_cut_short_ || alternative.wants_all) && option.end - at < lacking) break;
    const auto [number, is_error] = candidates_[at];
    Device& device = *devices_[number].device;
    if (!is_available(device, claim, alternative) && !device.pool->repeated_name) continue;
    if (is_error) fail(claim, alternative, device);
    const auto is_alike = [&](uint32_t other) { return are_interchangeable(devices_[other], devices_[number]); };
    if (std::any_of(dead_ends_.begin() + static_cast<ptrdiff_t>(floor), dead_ends_.end(), is_alike)) continue;
    if (!take(device, claim, alternative)) continue;
    if (fill(task, option, at + 1, lacking - 1)) return true;
    put_back();
    if (may_cut_short_ && options_.size() <= 64 && !device.is_shareable()) dead_ends_.push_back(number);
  }
  dead_ends_.resize(floor);
  return false;
}

bool Allocator::is_available(const Device& device, size_t claim, const Alternative& alternative) const {
  if (!alternative.is_admin) return !device.is_taken();
  return device.is_shareable() || std::none_of(picks_.begin(), picks_.end(), [&](const Pick& pick) {
           return pick.claim == claim && pick.grant.device == &device;
         });
}

bool Allocator::meets_constraints(const Device& device, size_t claim, const Alternative& alternative) const {
  for (const size_t number : alternative.constraints) {
    const auto [attribute, distinct] = claims_[claim].spec->constraints[number];
    const Value value = device.description->attribute(attribute.text());
    if (!value) return false;
    for (const Pick& pick : picks_) {
      const std::vector<size_t>& covering = pick.alternative->constraints;
      if (pick.claim != claim || std::find(covering.begin(), covering.end(), number) == covering.end()) continue;
      if ((pick.grant.device->description->attribute(attribute.text()) == value) == distinct) return false;
      if (!distinct) break;
    }
  }
  return true;
}

/// Within a search, admin access too keeps a device from later requests.
bool Allocator::take(Device& device, size_t claim, const Alternative& alternative) {
  if (!has_counters_for(device) || !meets_constraints(device, claim, alternative)) return false;
  if (!alternative.fits_capacity(device, shares_)) return false;
  picks_.push_back(
      {claim, &alternative, {&device, alternative.name, alternative.is_admin, device.is_shareable(), shares_}});
  picks_.back().grant.book(1);
  return true;
}

void Allocator::put_back() {
  picks_.back().grant.book(-1);
  picks_.pop_back();
}

/// Whether swapping the two devices turns any solution into another.
bool Allocator::are_interchangeable(const Seen& left, const Seen& right) const {
  const Device& a = *left.device;
  const Device& b = *right.device;
  if (left.options != right.options || b.is_shareable() || a.holders != b.holders) return false;
  if (a.draws != b.draws || (!a.draws.empty() && a.pool != b.pool)) return false;
  for (const Wanted& claim : claims_) {
    for (const ClaimSpec::Constraint& constraint : claim.spec->constraints) {
      const std::string_view name = constraint.attribute.text();
      if (a.description->attribute(name) != b.description->attribute(name)) return false;
    }
  }
  return true;
}

}  // namespace hoist::devices
