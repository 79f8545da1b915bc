/* The cluster as plugins read it: sets of nodes, columns, and pods. A column is an array that is indexed by node id. */
#ifndef HOIST_ABI_CLUSTER_H
#define HOIST_ABI_CLUSTER_H

#include <hoist/abi/value.h>

/* A set of nodes, as a bitmap: node n is bit n % 64 of words[n / 64]. Only words[first] to words[end - 1] may be
 * read or written. */
typedef struct hoist_nodes {
  uint64_t* words;
  uint32_t first;
  uint32_t end;
} hoist_nodes;

/* hoist_cluster, hoist_resource and hoist_label belong to the host, outlive the instance, and are always current.
 * Their arrays move when a node is added, so keep a pointer to the struct and never to an array. Every column has
 * hoist_cluster.capacity entries. */

typedef struct hoist_cluster {
  uint32_t size;
  uint32_t capacity;               /* greater than every node id, and a multiple of 64 */
  uint32_t node_count;             /* how many nodes exist */
  uint32_t nodes_version;          /* changes whenever a node is added, changed or removed */
  const uint64_t* present;         /* the nodes that exist, as capacity / 64 words */
  const hoist_value* const* names; /* column */
  const uint64_t* versions;        /* column: grows when the node, its pods or its nominations change */
} hoist_cluster;

/* One resource on every node. cpu is in millicores, and every other resource is in whole units, such as bytes. Each
 * pod requests one of the resource "pods". Sums saturate at INT64_MAX. */
typedef struct hoist_resource {
  uint32_t size;
  const int64_t* allocatable; /* column; always below INT64_MAX */
  const int64_t* requested;   /* column */
} hoist_resource;

/* Since 1.1. What a pod requests of one resource. */
typedef struct hoist_demand {
  const hoist_resource* resource;
  int64_t amount; /* above 0 */
} hoist_demand;

/* One label on every node. Each distinct value of the label is a domain, as a zone is for the zone label. Domains
 * are numbered from 1, and 0 means that the node lacks the label. */
typedef struct hoist_label {
  uint32_t size;
  uint32_t domain_end;              /* greater than every domain */
  const uint32_t* domains;          /* column */
  const hoist_value* const* values; /* the label's value, by domain; values[0] is NULL */
} hoist_label;

/* Flags of a pod. */
#define HOIST_POD_TERMINATING 1U
#define HOIST_POD_PREEMPTED 2U   /* terminating because a scheduler evicted it */
#define HOIST_POD_PLACEHOLDER 4U /* made by the host, and nominated but never bound: see batch.h */

/* The state that differs between the replicas of a workload. What replicas share is their shape: see shapes.h. */
typedef struct hoist_pod {
  uint32_t size;
  hoist_pod_id id;
  hoist_node_id node;     /* the node that the pod is on, or HOIST_NONE */
  hoist_node_id reserved; /* the node that the pod is nominated to, or HOIST_NONE */
  int32_t priority;
  uint32_t flags;
  uint64_t arrival; /* grows with each pod that the host learns of */
  hoist_time created;
  hoist_time started;            /* for a pod that has not started, later than for any pod that has */
  const hoist_value* name_space; /* "namespace" is a keyword of C++ */
  const hoist_value* name;
} hoist_pod;

#endif
