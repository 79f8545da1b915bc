/* The cluster as plugins read it: sets of nodes, columns over nodes, and pods. */
#ifndef HOIST_ABI_CLUSTER_H
#define HOIST_ABI_CLUSTER_H

#include <hoist/abi/value.h>

/* A set of nodes: node n is bit n % 64 of words[n / 64]. Only words from `first` up to `end` may be touched. */
typedef struct hoist_nodes {
  uint64_t* words;
  uint32_t first;
  uint32_t end;
} hoist_nodes;

/* The next three structs belong to the host, outlive the instance, and are always current. The arrays in them move
 * when a node is added, so keep the struct and not the array. A column has hoist_cluster.capacity entries. */

typedef struct hoist_cluster {
  uint32_t size;
  uint32_t capacity;               /* above every node id, and a multiple of 64 */
  uint32_t node_count;             /* nodes that exist */
  uint32_t nodes_version;          /* changes whenever a node is added, changed or removed */
  const uint64_t* present;         /* the nodes that exist, as capacity / 64 words */
  const hoist_value* const* names; /* column */
  const uint64_t* versions;        /* column: grows when the node, its pods or its reservations change */
} hoist_cluster;

/* cpu is in thousandths and all else in whole units. Each pod asks for one of "pods". Sums stop at INT64_MAX. */
typedef struct hoist_resource {
  uint32_t size;
  const int64_t* allocatable; /* column, below INT64_MAX */
  const int64_t* requested;   /* column */
} hoist_resource;

/* One node label. Its distinct values are numbered from 1, and called domains; 0 means that the node lacks it. */
typedef struct hoist_label {
  uint32_t size;
  uint32_t domain_end;              /* above every domain */
  const uint32_t* domains;          /* column */
  const hoist_value* const* values; /* by domain; values[0] is NULL */
} hoist_label;

/* Flags of a pod. */
#define HOIST_POD_TERMINATING 1U
#define HOIST_POD_PREEMPTED 2U   /* terminating because a scheduler evicted it */
#define HOIST_POD_PLACEHOLDER 4U /* made by the host, and only ever holds room: see batch.h */

/* What tells a pod from its replicas. What they share is its shape: see shapes.h. */
typedef struct hoist_pod {
  uint32_t size;
  hoist_pod_id id;
  hoist_node_id node;     /* where it is, or HOIST_NONE */
  hoist_node_id reserved; /* where room is held for it, or HOIST_NONE */
  int32_t priority;
  uint32_t flags;
  uint64_t arrival; /* grows with each pod that the host learns of */
  hoist_time created;
  hoist_time started;            /* a pod that has not started counts as later than all that have */
  const hoist_value* name_space; /* "namespace" is a keyword of C++ */
  const hoist_value* name;
} hoist_pod;

#endif
