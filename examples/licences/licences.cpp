#include <hoist/plugin.hpp>

/// Counts the seats of a software licence over the whole cluster. No node has a say, so there is no Filter.
class Licences {
 public:
  static constexpr auto description = "Keeps the licence seats that running pods take within those that were bought.";
  static constexpr bool shared = true;  // one count, whichever profile places a pod
  static constexpr auto sleeps_through = hoist::Change::pod_added | hoist::Change::object;

  explicit Licences(hoist::Setup& setup)
      : seats_(setup.argument("seats", "How many seats were bought; 1 by default.").integer(1, 0, 1'000'000)),
        wanted_(setup.pod_annotation<uint32_t>("example.com/licence-seats")) {}

  /// Pods that take no seat cost nothing.
  hoist::Skip skips(hoist::Pod pod) const {
    return hoist::skip_if(wanted(pod) == 0, hoist::Skip::pre_filter | hoist::Skip::commit | hoist::Skip::events);
  }

  /// Refuses early, before any node is looked at.
  hoist::Admission pre_filter(hoist::PodState /*state*/, hoist::Pod pod) const {
    const hoist::Veto shortage = lacks_seats(pod);
    return shortage ? hoist::Admission::refuse(*shortage) : hoist::Admission::go_on();
  }

  /// Has the last word: since PreFilter ran, another worker's pod or a member of the same gang may have taken the
  /// seats.
  hoist::Veto accept(hoist::PodState /*state*/, hoist::Pod pod, hoist::Destination /*destination*/) const {
    return lacks_seats(pod);
  }

  /// The count is kept here, so that it includes the pods that ran before hoist started, and follows every trial.
  void on_pod(const hoist::PodEvent& event, hoist::Pod pod) { taken_ += event.delta() * wanted(pod); }

 private:
  int64_t wanted(hoist::Pod pod) const { return wanted_(pod).value_or(0); }

  hoist::Veto lacks_seats(hoist::Pod pod) const {
    if (taken_ + wanted(pod) <= seats_) return std::nullopt;
    return "the pod needs " + std::to_string(wanted(pod)) + " licence seat(s), and " + std::to_string(taken_) + " of " +
           std::to_string(seats_) + " are taken";
  }

  int64_t seats_;
  int64_t taken_ = 0;
  hoist::PodField<uint32_t> wanted_;
};

HOIST_PLUGINS(Licences)
