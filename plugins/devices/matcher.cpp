#include "matcher.hpp"

#include <hoist/json.hpp>

namespace hoist::devices {
namespace {

bool is_unallocated(const Needs::Entry& entry) {
  return entry.claim != nullptr && entry.claim->spec != nullptr && !entry.claim->current;
}

/// PreFilter gives the reason, but a profile may have turned PreFilter off.
bool is_unusable(const Needs::Entry& entry) {
  const Claim* claim = entry.claim;
  return claim == nullptr || claim->spec == nullptr || (!claim->current && !claim->spec->fault.empty());
}

/// While it lives, the devices that a pod's unallocated claims still hold from before are free for that pod.
class OwnDevicesFreed {
 public:
  explicit OwnDevicesFreed(const Needs& needs) : needs_(needs) { book_all(-1); }
  OwnDevicesFreed(const OwnDevicesFreed&) = delete;
  OwnDevicesFreed& operator=(const OwnDevicesFreed&) = delete;
  ~OwnDevicesFreed() { book_all(1); }

 private:
  void book_all(int32_t sign) const {
    for (const Needs::Entry& entry : needs_.entries) {
      if (!is_unallocated(entry)) continue;
      for (const Allocation& allocation : entry.claim->held) book(allocation, sign);
    }
  }

  const Needs& needs_;
};

}  // namespace

void Matcher::on_class(const ObjectEvent& object) {
  backed_.on_object(object);
  extended_specs_.clear();
}

bool Matcher::has_backed(const Needs& needs) const {
  const auto rows = needs.extended.items();
  return std::any_of(rows.begin(), rows.end(), [this](Value row) { return bool(backed_.class_of(row["resource"])); });
}

std::vector<Value> Matcher::backed_rows(const Needs& needs, NodeId node) const {
  std::vector<Value> rows;
  for (const Value row : needs.extended.items()) {
    const Value resource = row["resource"];
    if (backed_.class_of(resource) && cluster_.resource(resource).allocatable(node) == 0) rows.push_back(row);
  }
  return rows;
}

std::string Matcher::requests_for(std::span<const Value> rows) const {
  std::string json;
  for (const Value row : rows) {
    json += (json.empty() ? R"({"name":)" : R"(,{"name":)") + to_json(row["request"]) +
            R"(,"exactly":{"allocationMode":"ExactCount","count":)" + to_json(row["amount"]) +
            R"(,"deviceClassName":)" + to_json(backed_.class_of(row["resource"])) + "}}";
  }
  return R"({"requests":[)" + json + "]}";
}

void Matcher::list_wanted(const Needs& needs, NodeId node) {
  wanted_.clear();
  for (const ClaimSpec* spec : needs.unnamed) wanted_.push_back({spec});
  for (const Needs::Entry& entry : needs.entries) {
    if (is_unallocated(entry)) wanted_.push_back({entry.claim->spec, needs.space, entry.claim->name});
  }
  extended_spec_ = nullptr;
  const std::vector<Value> rows = backed_rows(needs, node);
  if (rows.empty()) return;
  const ClaimSpec*& spec = extended_specs_[rows];
  if (spec == nullptr) spec = &specs_.of(cluster_.parse(requests_for(rows)));
  wanted_.push_back({extended_spec_ = spec, needs.space, rows[0]["resource"]});
}

Matcher::Fit Matcher::judge(const Needs& needs, NodeId node) {
  if (std::ranges::any_of(needs.entries, is_unusable)) return Fit::too_few;
  list_wanted(needs, node);
  if (!wanted_.empty()) {
    const auto runs = inventory_.runs_on(node);
    const OwnDevicesFreed freed(needs);
    const Allocator::Outcome outcome = allocator_.search(wanted_, runs);
    if (outcome != Allocator::Outcome::found)
      return outcome == Allocator::Outcome::gave_up ? Fit::gave_up : Fit::too_few;
  }
  const auto is_elsewhere = [&](const Needs::Entry& entry) {
    return entry.claim != nullptr && entry.claim->current && !claims_.is_available(*entry.claim, node);
  };
  return std::any_of(needs.entries.begin(), needs.entries.end(), is_elsewhere) ? Fit::elsewhere : Fit::fits;
}

std::optional<std::vector<Choice>> Matcher::choose(const Needs& needs, NodeId node, const std::string& extended_name) {
  try {
    if (judge(needs, node) != Fit::fits) return std::nullopt;
  } catch (const std::runtime_error&) {
    return std::nullopt;  // the pod's own attempt reports the error
  }
  std::vector<Choice> choices;
  size_t next = 0;
  const auto next_allocation = [&] { return std::make_shared<const Grants>(allocator_.grants_of(next++)); };
  for (const Needs::Entry& entry : needs.entries) {
    Claim* claim = entry.claim;
    if (is_unallocated(entry)) {
      choices.push_back({claim, next_allocation(), true, false, claim->spec});
    } else if (claim != nullptr && claim->current) {
      choices.push_back({claim, claim->current, false, false, claim->spec});
    }
  }
  if (extended_spec_ != nullptr) {
    choices.push_back(
        {&claims_.find(needs.space, cluster_.string(extended_name)), next_allocation(), true, true, extended_spec_});
  }
  return choices;
}

Allocation Matcher::all_of_use(const Needs& needs, NodeId node) {
  list_wanted(needs, node);
  const auto is_of_use = [this](const Device& device) {
    for (const Wanted& claim : wanted_) {
      for (const ClaimSpec::Request& request : claim.spec->requests) {
        for (const Alternative& each : request.alternatives) {
          if (!each.is_admin && each.judge(*device.description) == Selector::Verdict::yes) return true;
        }
      }
    }
    return false;
  };
  Grants grants;
  for (const Pool::Run* run : inventory_.runs_on(node)) {
    for (Device* device : run->devices) {
      if (!device->is_taken() && is_of_use(*device)) grants.push_back({device});
    }
  }
  return std::make_shared<const Grants>(std::move(grants));
}

}  // namespace hoist::devices
