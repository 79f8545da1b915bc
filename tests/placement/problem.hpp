#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <unordered_set>
#include <vector>

/// Small random problems of placement, with a checker and an exhaustive solver that share no code with the product.
namespace hoist::rig {

// NOLINTBEGIN(misc-no-recursion): a problem has at most 7 pods, and its conditions nest once

class Problem {
 public:
  struct Host {
    int cpus;
    int rack;
    bool ssd;
    int foreign_tag;  ///< of another application's pod that runs there, or -1
  };
  struct Condition {
    enum Form { anywhere, count, has_ssd, lacks_ssd, all_of, any_of } form = anywhere;
    bool by_rack = false;
    bool own = true;
    bool foreign = false;
    int tag = 0;
    int least = 0;
    int most = 0;
    std::vector<Condition> parts{};
  };
  /// Its pods have its own number as their tag.
  struct Group {
    int size;
    int cpus;
    Condition condition;
  };
  struct Step {
    int group;
    int host;
  };

  explicit Problem(unsigned seed) : random_(seed), tags_(2 + below(3)) {
    const int racks = 2 + below(2);
    for (int left = 3 + below(3); left > 0; --left) {
      hosts.push_back({2 + below(4), below(racks), below(2) == 0, below(4) == 0 ? below(tags_) : -1});
    }
    for (int tag = 0; tag < tags_; ++tag) {
      groups.push_back({std::min(1 + below(3), most_pods - pods - (tags_ - tag - 1)), 1 + below(2), draw(tag, true)});
      pods += groups.back().size;
    }
  }

  static std::string tag_name(int tag) { return {static_cast<char>('a' + tag)}; }

  static std::string text(const Condition& condition) {
    if (condition.form == Condition::anywhere) return "";
    if (condition.form == Condition::has_ssd) return "disk=ssd";
    if (condition.form == Condition::lacks_ssd) return "disk!=ssd";
    if (condition.form != Condition::count) {
      return (condition.form == Condition::all_of ? "AND(" : "OR(") + text(condition.parts[0]) + ":" +
             text(condition.parts[1]) + ")";
    }
    const std::string whose = condition.own ? "all/" : "not-self/";
    const std::string target =
        (condition.by_rack ? ",RACK," : ",NODE,") + (condition.foreign ? whose : "") + tag_name(condition.tag);
    if (condition.most == 0) return "NOTIN" + target;
    if (condition.most == many) return "IN" + target;
    return "CARDINALITY" + target + "," + std::to_string(condition.least) + "," + std::to_string(condition.most);
  }

  /// Each step fits on top of the earlier ones, and in the end each pod's condition holds among all the others.
  bool accepts(const std::vector<Step>& plan) const {
    State state = 0;
    for (const Step step : plan) {
      if (!allows(state, step)) return false;
      state += unit(step);
    }
    return is_stable(state);
  }

  /// Tries every plan, in every order.
  bool is_solvable() const {
    std::unordered_set<State> seen;
    return completes(0, pods, seen);
  }

  std::vector<Host> hosts;
  std::vector<Group> groups;
  int pods = 0;

 private:
  using State = uint64_t;  ///< two bits for each group and host
  static constexpr int most_pods = 7;
  static constexpr int many = 99;

  int below(int end) { return static_cast<int>(random_() % end); }

  Condition draw(int own_tag, bool may_nest) {
    const int choice = below(may_nest ? 12 : 8);
    if (choice >= 11) return {};
    if (choice >= 8)
      return {.form = choice == 8 ? Condition::any_of : Condition::all_of,
              .parts = {draw(own_tag, false), draw(own_tag, false)}};
    if (choice == 7) return {below(2) == 0 ? Condition::has_ssd : Condition::lacks_ssd};
    Condition made{.form = Condition::count, .by_rack = below(3) == 0, .foreign = below(5) == 0, .tag = below(tags_)};
    made.own = !made.foreign || below(2) == 0;
    if (choice >= 3) {
      made.least = choice < 6 && made.tag != own_tag ? 1 : 0;
      made.most = choice < 5 && made.least > 0 ? many : 1 + below(2);
    }
    return made;
  }

  static State unit(Step step) { return State{1} << (2 * (step.group * 5 + step.host)); }
  static int held(State state, Step step) { return static_cast<int>(state / unit(step) % 4); }
  int host_count() const { return static_cast<int>(hosts.size()); }

  bool holds(const Condition& condition, State state, int host) const {
    switch (condition.form) {
      case Condition::anywhere:
        return true;
      case Condition::all_of:
        return holds(condition.parts[0], state, host) && holds(condition.parts[1], state, host);
      case Condition::any_of:
        return holds(condition.parts[0], state, host) || holds(condition.parts[1], state, host);
      case Condition::count:
        break;
      default:
        return hosts[host].ssd == (condition.form == Condition::has_ssd);
    }
    int count = 0;
    for (int other = 0; other < host_count(); ++other) {
      if (condition.by_rack ? hosts[other].rack != hosts[host].rack : other != host) continue;
      count += condition.own ? held(state, {condition.tag, other}) : 0;
      count += condition.foreign && hosts[other].foreign_tag == condition.tag ? 1 : 0;
    }
    return condition.least <= count && count <= condition.most;
  }

  bool allows(State state, Step step) const {
    int cpus = groups[step.group].cpus;
    int placed = 0;
    for (int group = 0; group < tags_; ++group) cpus += held(state, {group, step.host}) * groups[group].cpus;
    for (int host = 0; host < host_count(); ++host) placed += held(state, {step.group, host});
    return placed < groups[step.group].size && cpus <= hosts[step.host].cpus &&
           holds(groups[step.group].condition, state, step.host);
  }

  bool is_stable(State state) const {
    for (int group = 0; group < tags_; ++group) {
      for (int host = 0; host < host_count(); ++host) {
        if (held(state, {group, host}) > 0 && !holds(groups[group].condition, state - unit({group, host}), host))
          return false;
      }
    }
    return true;
  }

  bool completes(State state, int left, std::unordered_set<State>& seen) const {
    if (!seen.insert(state).second) return false;
    if (left == 0) return is_stable(state);
    for (int group = 0; group < tags_; ++group) {
      for (int host = 0; host < host_count(); ++host) {
        if (allows(state, {group, host}) && completes(state + unit({group, host}), left - 1, seen)) return true;
      }
    }
    return false;
  }

  std::mt19937 random_;
  int tags_;
};

// NOLINTEND(misc-no-recursion)

}  // namespace hoist::rig
