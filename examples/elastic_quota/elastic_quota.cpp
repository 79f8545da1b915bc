#include <hoist/json.hpp>
#include <hoist/plugin.hpp>
#include <hoist/quantity.hpp>
#include <hoist/victim_search.hpp>
#include <hoist/writes.hpp>
#include <map>

/// The ElasticQuota of scheduler-plugins. A namespace never uses more than its `max`. It may borrow what others leave
/// idle, and a namespace that is within its `min` takes that back by evicting the borrowers' pods.
class ElasticQuota {
 public:
  static constexpr auto description = "Keeps each namespace within its ElasticQuota, and writes the quota's status.";
  static constexpr bool shared = true;
  static constexpr auto sleeps_through = hoist::Change::pod_added;

  using Amounts = std::map<std::string_view, int64_t>;
  /// One for each namespace, whether or not it has a quota.
  struct Account {
    hoist::Value quota;  ///< the ElasticQuota's name, or null
    Amounts min, max;
    Amounts used;       ///< follows trials
    Amounts committed;  ///< does not
  };
  struct Shape {
    Account* account;
    Amounts requests;
    bool may_preempt;
  };

  explicit ElasticQuota(hoist::Setup& setup) : cluster_(setup.cluster()), writes_(cluster_) {
    setup.declare_pod_fields({"metadata.namespace", "requests", "spec.preemptionPolicy"});
    setup.declare_object_fields(api, "ElasticQuota", {"spec.min", "spec.max"});
  }

  Shape compile(hoist::Pod pod) {
    Shape shape{&accounts_[pod["metadata"]["namespace"]], {}, pod["spec"]["preemptionPolicy"] != "Never"};
    for (const auto [name, amount] : pod["requests"].members()) shape.requests[name.text()] = *amount.integer();
    return shape;
  }

  hoist::Admission pre_filter(hoist::PodState pod, const Shape& shape) const {
    const hoist::Veto veto = accept(pod, shape, {});
    return veto ? hoist::Admission::refuse(*veto) : hoist::Admission::go_on();
  }

  /// Has the last word, since another worker or a member of the same gang may have used the quota meanwhile.
  static hoist::Veto accept(hoist::PodState /*pod*/, const Shape& shape, hoist::Destination /*destination*/) {
    const std::string_view resource = first_above(shape.account->max, shape.account->used, shape.requests);
    if (resource.empty()) return std::nullopt;
    return "the pod would take its namespace past the ElasticQuota's max of " + std::string(resource);
  }

  void post_filter(hoist::PodState pod, const Shape& shape, hoist::Trial trial, hoist::Proposal& proposal) const {
    const Account& own = *shape.account;
    if (!shape.may_preempt || own.min.empty() || !first_above(own.min, own.used, shape.requests).empty()) return;
    if (pod.reserved() != hoist::no_node) {
      for (const hoist::PodId other : cluster_.pods_on(pod.reserved())) {
        if (cluster_.pod(other).preempted()) return proposal.reserve(pod.id(), pod.reserved());
      }
    }
    Borrowers policy(cluster_);
    hoist::VictimSearch search(cluster_, trial, policy, pod);
    trial.candidates().for_each([&](hoist::Node node) {
      if (proposal.steps.empty() && search.on_node(node)) search.propose(node, proposal);
    });
  }

  void on_pod(const hoist::PodEvent& event, const Shape& shape) {
    for (const auto& [name, amount] : shape.requests) shape.account->used[name] += event.delta() * amount;
    if (event.tentative() || event.pod.terminating()) return;
    for (const auto& [name, amount] : shape.requests) shape.account->committed[name] += event.delta() * amount;
    write_status(event.pod.name_space(), *shape.account);
  }

  void on_object(const hoist::ObjectEvent& quota) {
    Account& account = accounts_[quota.name_space];
    account.quota = quota.fields ? quota.name : hoist::Value();
    account.min = amounts(quota.fields["spec"]["min"]);
    account.max = amounts(quota.fields["spec"]["max"]);
    write_status(quota.name_space, account);
  }

 private:
  static constexpr std::string_view api = "scheduling.x-k8s.io/v1alpha1";

  /// A pod may go while its namespace is above its `min`.
  struct Borrowers final : hoist::VictimPolicy {
    explicit Borrowers(hoist::Cluster its_cluster) : cluster(its_cluster) { has_limits = true; }

    bool may_evict(hoist::PodState pod) override { return borrows(*cluster.shape<Shape>(pod.id())->account, {}); }
    bool allows(std::span<const hoist::Victim> victims, hoist::PodId /*preemptor*/, hoist::Node /*node*/) override {
      std::map<const Account*, Amounts> changes;
      for (const hoist::Victim& victim : victims) {
        const Shape& shape = *cluster.shape<Shape>(victim.pod);
        if (!borrows(*shape.account, changes[shape.account])) return false;
        for (const auto& [name, amount] : shape.requests) changes[shape.account][name] -= amount;
      }
      return true;
    }
    static bool borrows(const Account& account, const Amounts& change) {
      return !first_above(account.min, account.committed, change, true).empty();
    }

    hoist::Cluster cluster;
  };

  /// The first resource in which `used` plus `change` is above its limit. Empty if there is none.
  static std::string_view first_above(const Amounts& limits, const Amounts& used, const Amounts& change,
                                      bool even_if_unchanged = false) {
    const auto of = [](const Amounts& all, std::string_view name) { return all.contains(name) ? all.at(name) : 0; };
    for (const auto& [name, limit] : limits) {
      if ((even_if_unchanged || change.contains(name)) && of(used, name) + of(change, name) > limit) return name;
    }
    return {};
  }

  static Amounts amounts(hoist::Value quantities) {
    Amounts all;
    for (const auto [name, quantity] : quantities.members()) {
      all[name.text()] = hoist::Argument(quantity, std::string(name.text())).quantity(name.text(), 0);
    }
    return all;
  }

  /// A later patch replaces one that has not been sent, so a burst of pods costs few writes.
  void write_status(hoist::Value name_space, const Account& account) const {
    if (!account.quota || !writes_.available()) return;
    std::string used;
    for (const auto& [name, amount] : account.committed) {
      const std::string quantity = std::to_string(amount) + (name == "cpu" ? "m" : "");
      used += (used.empty() ? "" : ",") + hoist::json_string(name) + ':' + hoist::json_string(quantity);
    }
    writes_.keep({.object = {api, "ElasticQuota", name_space.text(), account.quota.text()},
                  .body = R"({"status":{"used":{)" + used + "}}}"});
  }

  hoist::Cluster cluster_;
  hoist::Writes writes_;
  std::map<hoist::Value, Account> accounts_;
};

HOIST_PLUGINS(ElasticQuota)
