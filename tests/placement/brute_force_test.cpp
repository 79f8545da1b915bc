#include <array>
#include <iostream>

#include "batch_rig.hpp"
#include "catch.hpp"
#include "problem.hpp"

using namespace hoist;
using namespace hoist::rig;

namespace {

std::vector<Object> objects_of(const Problem& problem) {
  std::vector<Object> objects;
  for (size_t number = 0; number < problem.hosts.size(); ++number) {
    const auto [cpus, rack, ssd, foreign_tag] = problem.hosts[number];
    const std::string name = "n" + std::to_string(number);
    objects.push_back(node(name)
                          .cpu(std::to_string(cpus))
                          .label(rack_key, std::to_string(rack))
                          .label(ssd ? "disk" : "other", "ssd"));
    if (foreign_tag >= 0) objects.push_back(tagged("on-" + name, Problem::tag_name(foreign_tag), "theirs").on(name));
  }
  for (size_t number = 0; number < problem.groups.size(); ++number) {
    const Problem::Group& group = problem.groups[number];
    const std::string tag = Problem::tag_name(static_cast<int>(number));
    for (int i = 0; i < group.size; ++i) {
      objects.push_back(tagged(tag + std::to_string(i), tag)
                            .cpu(std::to_string(group.cpus))
                            .annotation("hoist.dev/placement", Problem::text(group.condition)));
    }
  }
  return objects;
}

/// Whether it placed every pod. The plan must be sound in any case.
bool solves(const loader::Profile& algorithm, const Problem& problem, const std::vector<Object>& objects) {
  BatchRig cluster(algorithm);
  std::vector<Problem::Step> plan;
  for (const engine::Placement& each : cluster.add(objects).run().placements) {
    plan.push_back({each.pod.name.text()[0] - 'a', each.node.text()[1] - '0'});
  }
  REQUIRE(problem.accepts(plan));
  for (const PodId pod : cluster.scheduler().pending()) {
    REQUIRE(cluster.scheduler().why_pending(pod).rejection == engine::Rejection::could_not_place);
  }
  return std::ssize(plan) == problem.pods;
}

}  // namespace

TEST_CASE("every plan is sound, and the search solves nearly all that brute force can", "[brute-force]") {
  const std::array algorithms{profile("batch"), greedy("SERIAL")};
  std::array<int, 2> solved{};
  int solvable = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    const Problem problem(seed);
    const bool has_solution = problem.is_solvable();
    solvable += has_solution ? 1 : 0;
    const std::vector<Object> objects = objects_of(problem);
    for (size_t algorithm = 0; algorithm < algorithms.size(); ++algorithm) {
      CAPTURE(seed, algorithm);
      const bool done = solves(algorithms[algorithm], problem, objects);
      REQUIRE((has_solution || !done));
      solved[algorithm] += done ? 1 : 0;
    }
  }
  std::cout << "Of 1000 problems, brute force solves " << solvable << ", the search " << solved[0] << ", greedy "
            << solved[1] << ".\n";
  CHECK(solvable > 400);
  CHECK(solved[0] * 100 >= solvable * 99);
  CHECK(solved[1] * 100 < solvable * 90);  // or the problems would be too easy to tell anything
}
