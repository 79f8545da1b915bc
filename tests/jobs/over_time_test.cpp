#include <random>

#include "catch.hpp"
#include "queues/queue_rig.hpp"

using namespace hoist;
using namespace hoist::rig;

namespace {

constexpr int node_cpus = 8;
constexpr int queue_max = 40;
constexpr const char* rack_label = "example.com/rack";

/// Plays random jobs on a virtual clock, as `hoist replay` does but with several workers. It keeps its own books, and
/// notes every rule that the scheduler breaks.
class Season : private engine::Listener {
 public:
  Season(unsigned seed, unsigned workers) : random_(seed), cluster_(make_setting(seed, workers)) {
    for (int rack = 0; rack < 3; ++rack) {
      for (int count = 1 + below(3); count > 0; --count) {
        const std::string name = "n" + std::to_string(racks_.size());
        racks_[name] = rack;
        cluster_.add(node(name).cpu(std::to_string(node_cpus)).label(rack_label, "r" + std::to_string(rack)));
      }
    }
    for (int number = 0; number < 25; ++number) {
      const int size = 1 + below(4);
      jobs_["j" + std::to_string(number)] = {size,          below(3) == 0 ? 1 + below(size) : size,
                                             2 << below(3), below(3),
                                             below(2) == 0, below(2) == 0 ? "a" : "b",
                                             below(1000),   20 + below(4) * below(400)};
    }
  }

  void play() {
    constexpr int most_moments = 5'000;
    for (int moments = 0; (now_ = next_moment()) != INT32_MAX; ++moments) {
      REQUIRE(moments < most_moments);
      cluster_.advance_to(now_);
      for (auto& [name, job] : jobs_) arrive_or_finish(name, job);
      do {
        for (const std::string& victim : std::exchange(victims_, {})) submit(victim);
        cluster_.scheduler().run(*this);
        close_commit();
        REQUIRE(faults_ == Names{});
      } while (!victims_.empty());
    }
    for (const auto& [name, job] : jobs_) {
      CAPTURE(name);
      CHECK(job.finished == fits_empty_cluster(job));
    }
  }

  int evictions = 0;

 private:
  struct Job {
    int size;
    int least;
    int cpus;
    int priority;
    bool needs_one_rack;
    std::string queue;
    int arrives;
    int runs_for;
    int ends = INT32_MAX;
    int restarts = 0;
    bool finished = false;
    std::set<std::string> pods{};
    std::map<std::string, std::string> nodes{};  ///< of its running members
  };

  int below(int end) { return static_cast<int>(random_() % end); }
  static std::string job_of(const std::string& pod) { return pod.substr(0, pod.find('-')); }

  static Setting make_setting(unsigned seed, unsigned workers) {
    const std::string resources = "resources: {max: {vcore: " + std::to_string(queue_max) +
                                  "}, guaranteed: {vcore: " + (seed % 2 == 0 ? "0" : "16") + "}}}";
    Setting setting = batch(tree("{name: a, " + resources + ", {name: b, " + resources), Mode::simulated);
    setting.options.workers = workers;
    return setting;
  }

  int next_moment() {
    int next = INT32_MAX;
    for (const auto& [name, job] : jobs_) next = std::min({next, job.ends, job.arrives > now_ ? job.arrives : next});
    const Time timer = cluster_.scheduler().next_deadline();
    const bool only_timers_are_left = next == INT32_MAX && (timer == model::never || ++idle_moments_ > 50);
    return only_timers_are_left ? next : static_cast<int>(std::min<Time>(next, (timer - 1) / second + 1));
  }

  void arrive_or_finish(const std::string& name, Job& job) {
    if (job.arrives == now_) {
      Object group = object("scheduling.k8s.io/v1beta1", "PodGroup", "default/" + name);
      if (job.needs_one_rack)
        group.set("spec.schedulingConstraints.topology", "[{key: " + std::string(rack_label) + "}]");
      cluster_.add(group.set("spec.schedulingPolicy.gang.minCount", std::to_string(job.least)));
      for (int i = 0; i < job.size; ++i) submit(name);
    } else if (job.ends == now_) {
      for (const std::string& pod : job.pods) {
        cluster_.remove_pod(pod);
        held_.erase(pod);
      }
      job.nodes.clear();
      job.ends = INT32_MAX;
      job.finished = true;
    }
  }

  void submit(const std::string& owner) {
    Job& wish = jobs_.at(owner);
    const std::string name = owner + "-" + std::to_string(++submitted_);
    wish.pods.insert(name);
    Object made = job(name, wish.queue, wish.cpus, job_of(name)).priority(wish.priority).created(wish.arrives);
    if (wish.size > 1) made.set_text("spec.schedulingGroup.podGroupName", job_of(name));
    cluster_.add(made);
  }

  bool fits_empty_cluster(const Job& job) const {
    std::map<int, int> room;
    for (const auto& [name, rack] : racks_) room[job.needs_one_rack ? rack : 0] += node_cpus / job.cpus;
    return job.least * job.cpus <= queue_max &&
           std::ranges::any_of(room, [&](const auto& entry) { return entry.second >= job.least; });
  }

  void placed(engine::Placement&& placement) override {
    const std::string name = Rig::name_of(placement.pod);
    if (job_of(name) != committing_ || commit_is_complete()) close_commit();
    committing_ = job_of(name);
    for (const engine::PodName& victim : placement.victims) evicted(victim);
    Job& job = jobs_.at(committing_);
    if (job.nodes.empty()) job.ends = now_ + job.runs_for;
    job.nodes[name] = placement.node.text();
    held_.erase(name);
  }

  void nominated(engine::Placement&& hold) override {
    close_commit();
    held_[Rig::name_of(hold.pod)] = hold.node.text();
  }
  void nomination_cleared(const engine::PodName& pod) override {
    if (commit_is_complete()) close_commit();
    held_.erase(Rig::name_of(pod));
  }

  void evicted(const engine::PodName& pod) override {
    const std::string name = Rig::name_of(pod);
    Job& job = jobs_.at(job_of(name));
    lost_[job_of(name)].push_back(job.nodes.at(name));
    job.nodes.erase(name);
    if (job.nodes.empty()) job.ends = INT32_MAX;
    if (job.nodes.empty() && ++job.restarts > 15) faults_.push_back(name + " is evicted in a loop");
    job.pods.erase(name);
    victims_.push_back(job_of(name));
    ++evictions;
  }

  /// The cpus in use, by node and by queue.
  std::map<std::string, int> usage() const {
    std::map<std::string, int> used;
    for (const auto& [name, job] : jobs_) {
      for (const auto& [pod, node] : job.nodes) {
        used[node] += job.cpus;
        used[job.queue] += job.cpus;
      }
    }
    return used;
  }
  int limit_of(const std::string& node_or_queue) const {
    return racks_.contains(node_or_queue) ? node_cpus : queue_max;
  }

  bool commit_is_complete() const {
    return committing_.empty() || std::ssize(jobs_.at(committing_).nodes) >= jobs_.at(committing_).least;
  }

  void close_commit() {
    for (const auto& [name, cpus] : usage()) {
      if (cpus > limit_of(name)) faults_.push_back(name + " is overfull");
    }
    for (const auto& [name, job] : jobs_) {
      std::set<int> racks;
      for (const auto& [pod, node] : job.nodes) racks.insert(racks_.at(node));
      if (job.needs_one_rack && racks.size() > 1) faults_.push_back(name + " is in several racks");
      if (!job.nodes.empty() && std::ssize(job.nodes) < job.least) faults_.push_back(name + " is below its minimum");
    }
    for (const auto& [name, nodes] : std::exchange(lost_, {})) {
      if (could_have_stayed(jobs_.at(name), nodes))
        faults_.push_back(name + " lost pods for nothing at " + std::to_string(now_));
    }
  }

  /// Room that is held for a waiting job counts as taken, so a victim on such a node may have been in the way.
  bool could_have_stayed(const Job& job, const Names& nodes) const {
    std::map<std::string, int> used = usage();
    for (const auto& [pod, node] : held_) {
      used[node] += jobs_.at(job_of(pod)).cpus;
      used[jobs_.at(job_of(pod)).queue] += jobs_.at(job_of(pod)).cpus;
    }
    int staying = 0;
    for (const std::string& node : nodes) {
      if (used[node] + job.cpus > node_cpus || used[job.queue] + job.cpus > queue_max) continue;
      used[node] += job.cpus;
      used[job.queue] += job.cpus;
      ++staying;
    }
    return staying >= (job.nodes.empty() ? job.least : 1);
  }

  std::mt19937 random_;
  Rig cluster_;
  std::map<std::string, int> racks_;  ///< by node
  std::map<std::string, Job> jobs_;
  std::string committing_;                   ///< the job whose placements are being heard
  std::map<std::string, Names> lost_;        ///< by job: the nodes of the pods that this commit evicted
  Names victims_;                            ///< the job of each pod that is to be submitted again
  std::map<std::string, std::string> held_;  ///< by pod: its nominated node
  Names faults_;
  int now_ = -1;
  int submitted_ = 0;
  int idle_moments_ = 0;
};

}  // namespace

TEST_CASE("over time, gangs stay whole and in their racks, no victim is needless, and every job that can run does",
          "[threads]") {
  const unsigned workers = GENERATE(1, 2);
  int evictions = 0;
  const unsigned first = 100 * Catch::rngSeed();  // 0 unless --rng-seed asks for other cases
  for (unsigned seed = first; seed < first + 30; ++seed) {
    CAPTURE(workers, seed);
    Season season(seed, workers);
    season.play();
    evictions += season.evictions;
  }
  CHECK(evictions > 100);
}
