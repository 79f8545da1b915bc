#include <hoist/test.hpp>

using hoist::test::node;
using hoist::test::pod;

int main() {
  hoist::test::Cluster cluster(HOIST_TEST_LIBRARY, {.args = R"({"limit": 70})"});

  cluster.add(node("hot").label("example.com/temperature", "75"));
  HOIST_CHECK(cluster.place(pod("web")).pending_because("1 node(s) were too hot"));

  cluster.add(node("warm").label("example.com/temperature", "60"));
  cluster.add(node("cool").label("example.com/temperature", "30"));
  HOIST_CHECK(cluster.place(pod("web")).node == "cool");
}
