#include "queue_rig.hpp"

using namespace hoist;
using namespace hoist::rig;

namespace {

std::string queue_of(Setting setting, const Object& probe) {
  Rig cluster(std::move(setting));
  return cluster.add(probe).scheduler().account(cluster.scheduler().pending().at(0));
}

}  // namespace

TEST_CASE("a pod names its queue in a label, an annotation or the old label, in that order") {
  const Setting setting = batch(tree("{name: a}, {name: b}, {name: c}, {name: default}"));
  Object probe = pod("p");
  CHECK(queue_of(setting, probe) == "root.default");
  CHECK(queue_of(setting, probe.label("queue", "c")) == "root.c");
  CHECK(queue_of(setting, probe.annotation("yunikorn.apache.org/queue", "Root.B")) == "root.b");
  CHECK(queue_of(setting, probe.label("yunikorn.apache.org/queue", "root.a")) == "root.a");
}

TEST_CASE("each way to name an application outweighs those after it") {
  Rig cluster(batch(tree("{name: a, maxapplications: 1}")));
  cluster.add({node("n"), job("running", "a", 0, "yunikorn-default-autogen").on("n")});
  int count = 0;
  const auto joins = [&](Object probe) {
    return cluster.place(probe.set_text("metadata.name", "p" + std::to_string(++count))).node == "n";
  };
  Object probe = job("p", "a", 0);
  CHECK(joins(probe));
  CHECK_FALSE(joins(probe.label("spark-app-selector", "other")));
  CHECK(joins(probe.label("applicationId", "yunikorn-default-autogen")));
  CHECK_FALSE(joins(probe.annotation("yunikorn.apache.org/app-id", "other")));
  CHECK(joins(probe.label("yunikorn.apache.org/app-id", "yunikorn-default-autogen")));
}

TEST_CASE("the first placement rule that gives a permitted leaf wins") {
  const auto [rules, expected] = GENERATE(table<std::string, std::string>({
      {"{name: provided}", "root.default"},
      {"{name: provided, create: true}", "root.wish"},
      {"{name: provided}, {name: fixed, value: leaf}", "root.leaf"},
      {"{name: user, create: true}", "root.ann_dot_lee"},
      {"{name: tag, value: namespace, create: true}", "root.shop"},
      {"{name: tag, value: team}", "root.leaf"},
      {"{name: tag, value: absent, create: true}", "root.default"},
      {"{name: user, create: true, parent: {name: fixed, value: root.users}}", "root.users.ann_dot_lee"},
      {"{name: user, create: true, parent: {name: tag, value: namespace, create: true}}", "root.shop.ann_dot_lee"},
      {"{name: user, create: true, parent: {name: tag, value: team}}", "root.default"},
      {"{name: fixed, value: leaf, filter: {users: [bob]}}", "root.default"},
      {"{name: fixed, value: leaf, filter: {users: ['^ann.*']}}", "root.leaf"},
      {R"({name: fixed, value: leaf, filter: {users: ['^\w{3}\.\D+$']}})", "root.leaf"},
      {R"({name: fixed, value: leaf, filter: {users: ['^ann\d']}})", "root.default"},
      {"{name: fixed, value: leaf, filter: {groups: ['(?i)^LAB']}}", "root.leaf"},
      {"{name: fixed, value: leaf, filter: {groups: [ops, lab]}}", "root.leaf"},
      {"{name: fixed, value: leaf, filter: {type: deny, groups: [lab]}}", "root.default"},
  }));
  CAPTURE(rules);
  const Object probe = by_user(pod("shop/p").label("queue", "wish").label("team", "leaf"), "ann.lee", R"("lab")");
  const std::string queues = "{name: default}, {name: leaf}, {name: users, parent: true}";
  CHECK(queue_of(batch(tree(queues, "placementrules: [" + rules + "]")), probe) == expected);
}

TEST_CASE("a pod that no rule accepts stays pending, and says so") {
  Rig cluster(batch(tree("{name: p, queues: [{name: a}]}")));
  cluster.add(node("n"));
  CHECK(cluster.place(pod("none")).pending_because("no placement rule accepts the pod: it names no queue"));
  CHECK(cluster.place(job("typo", "q", 1)).pending_because("root.q, which does not exist"));
  CHECK(cluster.place(job("parent", "p", 1)).pending_because("root.p, which is no leaf"));
  CHECK(cluster.place(job("odd", "p.a", 1).annotation("yunikorn.apache.org/user.info", "{"))
            .pending_because("user.info is malformed"));
}

TEST_CASE("a created queue has the child template's settings") {
  Rig cluster(batch(tree("{name: p, parent: true, childtemplate: {resources: {max: {vcore: 1}}}}",
                         "placementrules: [{name: provided, create: true}]")));
  cluster.add({node("n"), job("x-1", "p.x", 1), job("x-2", "p.x", 1), job("y-1", "p.y", 1)});
  CHECK(order_of(cluster) == Names{"x-1", "y-1"});
}

TEST_CASE("without a tree, every pod is in an unlimited root.default") {
  CHECK(queue_of({{profile("batch")}}, job("p", "elsewhere", 1)) == "root.default");
}

TEST_CASE("a new tree recounts what runs, keeps what waits, and a bad one changes nothing") {
  const unsigned workers = GENERATE(1, 2);
  Rig cluster({{profile("batch")}, {.mode = Mode::simulated, .workers = workers}});
  cluster.add({node("n").cpu("8"), job("old", "a", 2).on("n"), config_map("ops", tree(capped("a", 2)))});
  CHECK(cluster.place(job("refused", "a", 2)).pending_because("cpu asked 2, left 0"));
  CHECK_THROWS_WITH(cluster.add(config_map("ops", tree("{name: a}, {name: a}"))), Catch::Contains("defined twice"));
  CHECK(cluster.run().fate("refused").pending_because("cpu asked 2, left 0"));

  cluster.add({job("ready-1", "a", 1).priority(1).set("spec.preemptionPolicy", "Never"), job("ready-2", "a", 1)})
      .step();
  cluster.add(config_map("ops", tree(capped("a", 6))));
  CHECK(order_of(cluster).size() == 3);
  CHECK(cpus_used(cluster, "root.a") == 6);

  cluster.remove(config_map("ops", ""));
  CHECK(cpus_used(cluster, "root.default") == 6);
}

TEST_CASE("a limit may not exceed the one that an ancestor gives the same user or group") {
  const auto nested = [](const std::string& outer, const std::string& inner) {
    return batch(tree("{name: p, limits: [{" + outer + "}], queues: [{name: a, limits: [{" + inner + "}]}]}"));
  };
  CHECK_THROWS_WITH(Rig(nested("users: [ann], maxresources: {vcore: 2}", "users: [ann], maxresources: {vcore: 5}")),
                    Catch::Contains("queue root.p.a: user ann's maxresources cpu 5 is above that in root.p (2)"));
  CHECK_THROWS_WITH(Rig(nested("groups: [lab], maxapplications: 2", "groups: [lab], maxapplications: 5")),
                    Catch::Contains("group lab's maxapplications 5 is above that in root.p (2)"));
  CHECK_NOTHROW(Rig(nested("users: [ann], maxapplications: 2", "users: [bob], maxapplications: 5")));
}

TEST_CASE("a queue's name is the text as typed") {
  const std::string name = GENERATE("no", "007", "2024_01", "1e3", "0x10");
  CHECK(queue_of(batch(tree("{name: " + name + "}")), job("p", name, 1)) == "root." + name);
}

TEST_CASE("an amount is decimal, and YAML's other spellings of a number still work") {
  const auto [amount, left] = GENERATE(table<std::string, std::string>(
      {{"010", "10"}, {"1_000", "1000"}, {"0x10", "16"}, {"1e2", "100"}, {"1.5", "1500m"}, {"500 m", "500m"}}));
  Rig cluster(batch(tree("{name: a, resources: {max: {vcore: " + amount + "}}}")));
  CHECK(cluster.add(node("n")).place(job("p", "a", 2000)).pending_because("cpu asked 2000, left " + left + "."));
}

TEST_CASE("a bad property has its default, and not the value that it would inherit") {
  const auto first_of = [](const std::string& own) {
    const std::string leaf = "{name: a, properties: {" + own + "}}";
    Rig cluster(batch(tree("{name: p, properties: {application.sort.priority: disabled}, queues: [" + leaf + "]}")));
    cluster.add({node("n"), job("older", "p.a", 1, "x"), job("urgent", "p.a", 1, "y").priority(9)});
    return order_of(cluster).at(0);
  };
  CHECK(first_of("") == "older");
  CHECK(first_of("application.sort.priority: maybe") == "urgent");
}

TEST_CASE("a requested name with dots is one queue, unless it starts with root") {
  const Setting setting =
      batch(tree("{name: a, queues: [{name: b}]}", "placementrules: [{name: provided, create: yes}]"));
  CHECK(queue_of(setting, pod("p").label("queue", "a.b")) == "root.a_dot_b");
  CHECK(queue_of(setting, pod("p").label("queue", "root.a.b")) == "root.a.b");
}

TEST_CASE("a ConfigMap that is bad from the start refuses every pod until it is mended or removed") {
  Rig cluster({{profile("batch")}, {.mode = Mode::live}});
  const Object defaults = config_map("yunikorn", tree("{name: a}")).set_text("metadata.name", "yunikorn-defaults");
  const Object bad = config_map("yunikorn", tree("{name: a}, {name: a}"));
  cluster.add(defaults);
  CHECK_THROWS(cluster.add(bad));
  cluster.add(node("n"));
  CHECK(cluster.place(job("p", "a", 3))
            .pending_because(
                "ConfigMap yunikorn/yunikorn-configs is invalid: queues.yaml: queue root.a: is defined twice"));
  CHECK(cluster.add(config_map("yunikorn", tree(capped("a", 2)))).run().fate("p").pending_because("asked 3, left 2"));
  cluster.remove(bad);
  CHECK(cluster.run().node_of("p") == "n");
}

TEST_CASE("a new bad ConfigMap leaves the tree that is in use in force") {
  Rig cluster({{profile("batch")}, {.mode = Mode::simulated}});
  cluster.add({node("n"), config_map("ops", tree(capped("a", 2))).set_text("metadata.name", "yunikorn-defaults")});
  CHECK(cluster.place(job("first", "a", 1)).node == "n");
  CHECK_THROWS(cluster.add(config_map("ops", "partitions: [")));
  CHECK(cluster.place(job("second", "a", 1)).node == "n");
  CHECK(cluster.place(job("third", "a", 1)).pending_because("asked 1, left 0"));
}

TEST_CASE("measures give what each queue holds for nominated pods") {
  Rig cluster(batch(tree("{name: a}, {name: b}"), Mode::simulated));
  cluster.add({node("n").cpu("4"), job("old", "a", 2).on("n"), job("large", "b", 4)}).run();
  std::map<std::string, int64_t> held;
  for (const engine::Measure& each : cluster.scheduler().measures()) {
    if (each.quantity == "held" && each.resource == "cpu") held[each.name] = each.amount;
  }
  CHECK(held == std::map<std::string, int64_t>{{"root", 4000}, {"root.a", 0}, {"root.b", 4000}});
}
