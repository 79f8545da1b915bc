#include <random>

#include "audit.hpp"

using namespace hoist;
using namespace hoist::rig;

namespace {

/// A random tree and cluster, told alike to the engine and to an audit.
class Churn {
 public:
  Churn(unsigned seed, unsigned workers) : random_(seed), cluster_(make_setting(workers)) {
    for (int i = 0; i < 12; ++i) {
      const std::string name = "n" + std::to_string(i);
      const Audit::Node made = audit.nodes[name] = {4 + below(5), i % Audit::zones};
      cluster_.add(node(name).cpu(std::to_string(made.cpus)).zone("z" + std::to_string(made.zone)));
    }
  }

  /// Some pods finish or give up, and a burst arrives, mostly in one queue.
  void change() {
    now_ += 1 + below(40);
    cluster_.advance_to(now_);
    std::erase_if(audit.jobs, [&](const auto& entry) {
      const bool leaves = below(entry.second.node.empty() ? 5 : 8) == 0;
      if (leaves) cluster_.remove_pod(entry.first);
      return leaves;
    });
    const std::string& busy = any_leaf();
    std::vector<Object> burst;
    for (int count = 5 + below(12); count > 0; --count) burst.push_back(make_job(below(3) == 0 ? any_leaf() : busy));
    cluster_.add(burst);
  }

  /// The audit judges every commit. With one worker, the plugin's own books can be read after each, too.
  void schedule(bool stepwise) {
    while (stepwise && cluster_.scheduler().step(audit)) check_books();
    cluster_.scheduler().run(audit);
    check_books();
    check_pending();
  }

  Audit audit;

 private:
  int below(int end) { return static_cast<int>(random_() % end); }
  const std::string& any_leaf() { return leaves_[random_() % leaves_.size()]; }

  Setting make_setting(unsigned workers) {
    Setting setting = batch(tree(make_children("root", 80, 60, 2)), Mode::simulated);
    setting.options.workers = workers;
    setting.profiles = {
        with_args(profile("batch"), "Reservations", R"({"maxNodesPercentage": 25, "patienceSeconds": 60})")};
    audit.queues["root"] = {};
    return setting;
  }

  /// None may use more than `most`, and together they are promised at most `spare`.
  std::string make_children(const std::string& parent, int most, int spare, int levels) {
    std::string text;
    const int count = 2 + below(2);
    for (int i = 0; i < count; ++i) {
      const std::string name = "q" + std::to_string(i);
      const std::string path = parent + "." + name;
      Audit::Queue& queue = audit.queues[path];
      queue.max = below(2) == 0 ? most / 3 + below(most / 2) : 0;
      const int own_most = queue.max > 0 ? queue.max : most;
      const int share = std::min(spare / count, own_most);
      queue.guaranteed = below(4) > 0 ? share : 0;
      queue.max_per_user = below(4) == 0 ? own_most / 2 : 0;
      const bool is_leaf = levels == 0 || own_most < 12 || below(2) == 0;
      queue.max_applications = below(5) > 0 ? 0 : 2 + 2 * levels;
      text += "{name: " + name + ", maxapplications: " + std::to_string(queue.max_applications) +
              ", resources: {max: {vcore: " + std::to_string(queue.max) +
              "}, guaranteed: {vcore: " + std::to_string(queue.guaranteed) + "}}";
      if (queue.max_per_user > 0)
        text += ", limits: [{users: ['*'], maxresources: {vcore: " + std::to_string(queue.max_per_user) + "}}]";
      if (below(2) == 0) text += ", properties: {application.sort.policy: fair}";
      if (is_leaf) leaves_.push_back(path);
      text += is_leaf ? "}," : ", queues: [" + make_children(path, own_most, share, levels - 1) + "]},";
    }
    return text;
  }

  Object make_job(const std::string& queue) {
    const std::string name = "p" + std::to_string(++made_);
    const Audit::Job& wish = audit.jobs[name] = {
        queue,        "app" + std::to_string(below(4)), "user" + std::to_string(below(3)), 1 + below(4),
        below(4) / 3, Audit::Kind(below(5) % 3)};
    Object made = by_user(job(name, queue.substr(queue.find('.') + 1), wish.cpus, wish.application), wish.user);
    if (wish.kind == Audit::Kind::alone) made.label("app", "alone").anti_affine("alone", host_key);
    if (wish.kind == Audit::Kind::even) made.label("app", "even").spread("even", zone_key);
    return made.priority(wish.priority).created(now_);
  }

  void check_books() {
    REQUIRE(audit.faults == Names{});
    std::map<std::string, int64_t> books;
    std::map<std::string, int64_t> recount;
    for (const engine::Measure& each : cluster_.scheduler().measures()) {
      if (each.quantity == "used" && each.resource == "cpu") books[each.name] = each.amount;
    }
    for (const auto& [path, queue] : audit.queues) recount[path] = int64_t{1000} * audit.used(path);
    REQUIRE(books == recount);
  }

  /// No pod is lost, and none slept through the change that made room for it.
  void check_pending() {
    std::set<std::string> pending;
    for (const PodId pod : cluster_.scheduler().pending()) pending.insert(Rig::name_of(cluster_.scheduler().name(pod)));
    std::set<std::string> stuck;
    for (const auto& [name, wish] : audit.jobs) {
      bool placeable = !wish.node.empty();
      for (const auto& [host, size] : audit.nodes) placeable = placeable || audit.fits(wish, host);
      if (!placeable || (pending.contains(name) && yields_to_held_quota(name, pending))) stuck.insert(name);
    }
    REQUIRE(pending == stuck);
  }

  /// The pod's message names a pending pod, of no lower priority, for which quota is held.
  bool yields_to_held_quota(const std::string& name, const std::set<std::string>& pending) {
    const std::string message = cluster_.fate(name).message;
    return std::ranges::any_of(pending, [&](const std::string& holder) {
      return message.find("beside what is held for pod default/" + holder + ".") != std::string::npos &&
             audit.jobs.at(holder).priority >= audit.jobs.at(name).priority;
    });
  }

  std::mt19937 random_;
  Names leaves_;
  Rig cluster_;
  int now_ = 0;
  int made_ = 0;
};

}  // namespace

TEST_CASE("over random trees, arrivals and departures, every commit keeps every rule and the books add up",
          "[threads]") {
  const unsigned workers = GENERATE(1, 2, 8);
  int placements = 0;
  int reservations = 0;
  int reclaimed = 0;
  const unsigned first = 100 * Catch::rngSeed() + 10 * workers;  // 0 unless --rng-seed asks for other cases
  for (unsigned seed = first; seed < first + 6; ++seed) {
    Churn churn(seed, workers);
    for (int round = 0; round < 20; ++round) {
      CAPTURE(workers, seed, round);
      churn.change();
      churn.schedule(workers == 1);
    }
    placements += churn.audit.placements;
    reservations += churn.audit.reservations;
    reclaimed += churn.audit.reclaimed;
  }
  CHECK(placements > 400);
  CHECK(reservations > 0);
  CHECK(reclaimed > 0);
}
