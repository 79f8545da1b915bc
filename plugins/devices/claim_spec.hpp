#pragma once

#include <hoist/cluster.hpp>

#include "device.hpp"

/// What claims ask for, compiled once for all claims that ask for the same.
namespace hoist::devices {

/// The API server's limit on the devices of one claim.
inline constexpr int64_t most_devices = 32;

/// A request may name a class that does not exist, so a DeviceClass lasts as long as the plugin.
struct DeviceClass {
  Value name;
  bool exists = false;
  SelectorList selectors;
  Value config;
};

/// An `exactly`, or one entry of a `firstAvailable`.
struct Alternative {
  Selector::Verdict judge(const Description& device) const {
    if (!device_class->exists) return Selector::Verdict::no;
    const Selector::Verdict verdict = device_class->selectors.judge(device);
    return verdict == Selector::Verdict::yes ? selectors.judge(device) : verdict;
  }
  bool tolerates(const Device& device) const;
  /// Whether the device has enough left of each capacity. If the device is shareable, sets `shares` to what it takes.
  bool fits_capacity(const Device& device, std::vector<Share>& shares) const;

  Value name;  ///< as in an allocation's results
  const DeviceClass* device_class = nullptr;
  SelectorList selectors;
  bool wants_all = false;
  int64_t count = 1;
  bool is_admin = false;
  Value tolerations;
  Value capacity;
  std::vector<size_t> constraints;  ///< those of the claim that cover it
};

struct ClaimSpec {
  struct Request {
    Value name;
    std::vector<Alternative> alternatives;
    bool is_prioritized = false;
  };
  struct Constraint {
    Value attribute;
    bool distinct = false;
  };

  /// The alternative of that name, or null.
  const Alternative* find(Value name) const;

  std::vector<Request> requests;
  std::vector<Constraint> constraints;
  Value config;
  std::string fault;  ///< names what the claim asks for and hoist does not know
};

class ClaimSpecs {
 public:
  ClaimSpecs(Cluster cluster, Selectors& selectors) : cluster_(cluster), selectors_(selectors) {}

  /// From a claim's `spec.devices`. The result lasts as long as this object.
  const ClaimSpec& of(Value devices);
  const DeviceClass& device_class(Value name) { return entry_of(name); }
  /// Null fields remove the class.
  void set_class(Value name, Value fields);

 private:
  DeviceClass& entry_of(Value name);
  Alternative read_alternative(Value name, Value fields, std::string& fault);

  Cluster cluster_;
  Selectors& selectors_;
  std::unordered_map<Value, DeviceClass> classes_;
  std::unordered_map<Value, ClaimSpec> specs_;
};

/// The first key of `object` that is not among `known`, or null.
Value unknown_key(Value object, std::initializer_list<std::string_view> known);

}  // namespace hoist::devices
