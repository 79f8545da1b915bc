#pragma once

/// The test kit: runs a plugin, in any language, in hoist's own engine on a cluster in memory. It works with any test
/// framework or with none.
///
///   hoist::test::Cluster cluster(HOIST_TEST_LIBRARY);
///   cluster.add(node("a").cpu("2"));
///   HOIST_CHECK(cluster.place(pod("p").cpu("3")).pending_because("Insufficient cpu"));
///
/// test/engine.hpp has the calls. HOIST_TEST_PROGRAM is the path of `hoist`, and hoist_add_plugin_test defines it. A
/// project that has only the SDK gets the smaller kit of test/standalone.hpp.

#include <cstdio>
#include <cstdlib>

#ifdef HOIST_TEST_PROGRAM
#include <hoist/test/engine.hpp>
#else
#include <hoist/test/standalone.hpp>
#endif

/// Unless the condition holds, names it and ends the program with status 1.
#define HOIST_CHECK(...)  \
  ((__VA_ARGS__) ? void() \
                 : (std::fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #__VA_ARGS__), std::exit(1)))

namespace hoist::test {

#ifdef HOIST_TEST_PROGRAM
using Cluster = EngineCluster;
#else
using Cluster = StandaloneCluster;
#endif

}  // namespace hoist::test
