/* A plugin as one might have been written for ABI 1.0. It has every extension point, and shows in its decisions what
 * the host gave it. Like the headers beside it, it never changes. */
#include <hoist/abi.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEXT(literal) ((hoist_text){literal, sizeof(literal) - 1})

enum { most = 64 }; /* of nodes, shapes and pending pods: one word holds the cluster */

typedef struct shape {
  int64_t cpu;
  const hoist_value* team;
} shape;

typedef struct tour {
  const hoist_host* host;
  const hoist_services* services;
  const hoist_trial* trial;
  const hoist_resource* cpu;
  const hoist_label* zone;
  const hoist_value* closed_zone;
  const hoist_value* greeting;
  long limit;
  long running;
  int32_t bonus[most];
  shape shapes[most];
  size_t shape_count;
  hoist_pod_id stack[most];
  size_t stack_size;
  hoist_step steps[2];
} tour;

static hoist_text text_of(const hoist_value* value) { return (hoist_text){value->text, value->count}; }
static long number_of(const hoist_value* value) { return value != NULL ? strtol(value->text, NULL, 10) : 0; }
static int is_named(const hoist_pod* pod, const char* name) { return strcmp(pod->name->text, name) == 0; }
static int has(const hoist_nodes* nodes, uint32_t node) { return nodes->end > 0 && (nodes->words[0] >> node & 1); }

static const hoist_value* annotation(const hoist_value* object, const char* key) {
  return hoist_member(hoist_member(hoist_member(object, "metadata"), "annotations"), key);
}

static hoist_status compile(void* self, const hoist_value* pod, void** made, uint32_t* skips) {
  tour* t = self;
  if (annotation(pod, "broken") != NULL) {
    t->host->fail(t->host, TEXT("a broken pod"));
    return HOIST_FAILED;
  }
  shape* s = *made = &t->shapes[t->shape_count++];
  *s = (shape){number_of(hoist_member(hoist_member(pod, "requests"), "cpu")), annotation(pod, "team")};
  *skips = annotation(pod, "unscored") != NULL ? HOIST_SKIP_SCORE : 0;
  return HOIST_OK;
}

static hoist_status on_node(void* self, hoist_node_id node, const hoist_value* fields) {
  ((tour*)self)->bonus[node] = (int32_t)number_of(annotation(fields, "bonus"));
  return HOIST_OK;
}

static hoist_status on_pod(void* self, const hoist_pod* pod, void* s, hoist_node_id node, uint32_t change) {
  ((tour*)self)->running += change & HOIST_EVENT_ADDED ? 1 : -1;
  return HOIST_OK;
}

static hoist_status on_object(void* self, const hoist_object* object) {
  ((tour*)self)->closed_zone = hoist_member(hoist_member(object->fields, "data"), "closed");
  return HOIST_OK;
}

static hoist_status pre_filter(void* self, const hoist_pod* pod, void* s, hoist_pre_filter_result* result) {
  static const hoist_node_id first = 0;
  if (is_named(pod, "banned")) {
    result->decision = HOIST_REFUSE;
    result->reason = TEXT("not welcome");
  } else if (is_named(pod, "pinned")) {
    result->nodes = &first;
    result->node_count = 1;
  }
  return HOIST_OK;
}

static hoist_status filter(void* self, void* s, hoist_nodes* nodes) {
  const tour* t = self;
  for (uint32_t n = 0; n < most; ++n) {
    if (!has(nodes, n)) continue;
    const int closed = t->closed_zone != NULL && t->zone->values[t->zone->domains[n]] == t->closed_zone;
    if (closed || t->cpu->requested[n] + ((shape*)s)->cpu > t->cpu->allocatable[n]) nodes->words[0] &= ~(1ULL << n);
  }
  return HOIST_OK;
}

static hoist_status explain(void* self, void* s, hoist_nodes* nodes, const hoist_reasons* reasons) {
  reasons->add(reasons->context, TEXT("closed or full"), nodes, 1);
  return HOIST_OK;
}

static hoist_status score(void* self, void* s, const hoist_nodes* nodes, int32_t* scores) {
  memcpy(scores, ((tour*)self)->bonus, sizeof(int32_t) * most);
  return HOIST_OK;
}

static hoist_status accept(void* self, const hoist_step* step, const hoist_pod* pod, void* s, hoist_text* refusal) {
  const tour* t = self;
  if (step->action == HOIST_STEP_PLACE && t->running >= t->limit) *refusal = TEXT("over the limit");
  return HOIST_OK;
}

static void apply(void* self, const hoist_pod* pod, void* s, hoist_node_id node, const hoist_binding* binding) {
  const tour* t = self;
  uint32_t neighbours = 0;
  t->host->pods_on(t->host, node, &neighbours);
  char note[200];
  snprintf(note, sizeof note, "%s, %s/%s of priority %" PRId32 ", on %s of %" PRIu32 " beside %" PRIu32 "; time %s",
           t->greeting->text, pod->name_space->text, pod->name->text, pod->priority,
           t->host->cluster->names[node]->text, t->host->cluster->node_count, neighbours,
           t->services->time_passes(t->host) ? "passes" : "stands");
  binding->annotate(binding->context, TEXT("note"), (hoist_text){note, strlen(note)});
}

static hoist_status protects(void* self, const hoist_pod* victim, void* its, const hoist_pod* pod, void* s,
                             uint32_t* spared) {
  *spared = is_named(victim, "precious");
  return HOIST_OK;
}

/* Evicts the first pod of the first node on which that is enough. */
static hoist_status post_filter(void* self, const hoist_pod* pod, void* s, hoist_post_filter_result* result) {
  tour* t = self;
  const hoist_host* host = t->host;
  const hoist_nodes* candidates = t->trial->candidates(host);
  for (uint32_t n = 0; n < most && pod->priority > 0 && result->step_count == 0; ++n) {
    uint32_t count = 0;
    const hoist_pod_id* pods = has(candidates, n) ? host->pods_on(host, n, &count) : NULL;
    if (count == 0 || !t->trial->may_evict(host, pods[0])) continue;
    t->steps[0] = (hoist_step){HOIST_STEP_EVICT, 0, pods[0], n};
    t->steps[1] = (hoist_step){HOIST_STEP_PLACE, 0, pod->id, n};
    const uint32_t start = t->trial->mark(host);
    t->trial->remove(host, pods[0]);
    result->step_count = t->trial->fits(host, n) ? 2 : 0;
    t->trial->roll_back(host, start);
  }
  result->steps = t->steps;
  if (result->step_count == 0 && result->wants_note) result->note = TEXT("No victim.");
  return HOIST_OK;
}

/* The last to come goes first. */
static hoist_status push(void* self, const hoist_pod* pod, void* s) {
  tour* t = self;
  t->stack[t->stack_size++] = pod->id;
  return HOIST_OK;
}

static hoist_status erase(void* self, const hoist_pod* pod, void* s) {
  tour* t = self;
  size_t kept = 0;
  for (size_t i = 0; i < t->stack_size; ++i) {
    if (t->stack[i] != pod->id) t->stack[kept++] = t->stack[i];
  }
  t->stack_size = kept;
  return HOIST_OK;
}

static hoist_status pop(void* self, hoist_pod_id* pod) {
  tour* t = self;
  *pod = t->stack_size > 0 ? t->stack[--t->stack_size] : HOIST_NONE;
  return HOIST_OK;
}

static hoist_status measure(void* self, const hoist_measures* measures) {
  const hoist_measure running = {TEXT("tour"), TEXT("all"), TEXT("used"), TEXT("pods"), ((tour*)self)->running};
  measures->add(measures->context, &running);
  return HOIST_OK;
}

static hoist_status batch_name(void* self, void* s, hoist_text* name) {
  if (((shape*)s)->team != NULL) *name = text_of(((shape*)s)->team);
  return HOIST_OK;
}

static hoist_status batch_terms(void* self, void* s, hoist_batch_terms* terms) {
  terms->least = terms->count;
  return HOIST_OK;
}

static hoist_status plan(void* self, hoist_planner* planner) {
  for (uint32_t request = 0; request < planner->count; ++request) {
    const hoist_node_id node = planner->best(planner->context, request, planner->candidates(planner->context, request));
    if (node != HOIST_NONE) planner->place(planner->context, request, node);
  }
  return HOIST_OK;
}

static hoist_status create(const hoist_host* host, void** self) {
  tour* t = *self = calloc(1, sizeof(tour));
  if (t == NULL) return HOIST_FAILED;
  t->host = host;
  t->services = host->extension(host, HOIST_SERVICES);
  t->trial = host->extension(host, HOIST_TRIAL);
  t->cpu = host->resource(host, host->string(host, TEXT("cpu")));
  t->zone = host->label(host, host->string(host, TEXT("topology.kubernetes.io/zone")));
  t->limit = number_of(host->argument(host, TEXT("limit"), TEXT("The most pods.")));
  host->declare_pod_field(host, TEXT("requests"));
  host->declare_pod_field(host, TEXT("metadata.annotations"));
  host->declare_node_field(host, TEXT("metadata.annotations[bonus]"));
  host->declare_object_field(host, TEXT("v1"), TEXT("ConfigMap"), TEXT("data.closed"));
  host->log(host, HOIST_LOG_WARNING, TEXT("here"));

  const hoist_value* document = NULL;
  hoist_text error;
  const hoist_status status = t->services->parse(host, TEXT("greeting: hello"), &document, &error);
  t->greeting = hoist_member(document, "greeting");
  return status;
}

static const void* extension(void* self, const char* id) {
  static const hoist_shapes shapes = {sizeof shapes, compile};
  static const hoist_events events = {sizeof events, on_node, on_pod, NULL, on_object, NULL};
  static const hoist_pre_filter pre_filters = {sizeof pre_filters, 0, pre_filter};
  static const hoist_filter filters = {sizeof filters, HOIST_DEPENDS_ON_NODE_AND_PODS, 0, filter, explain};
  static const hoist_score scores = {sizeof scores, HOIST_DEPENDS_ON_NODE, HOIST_SCALE_TO_MAX, score};
  static const hoist_commit commit = {sizeof commit, accept, apply, protects};
  static const hoist_post_filter post_filters = {sizeof post_filters, post_filter};
  static const hoist_order order = {sizeof order, push, erase, pop};
  static const hoist_report report = {sizeof report, measure, NULL};
  static const hoist_batch batch = {sizeof batch, batch_name, batch_terms, NULL, NULL};
  static const hoist_placement placement = {sizeof placement, plan};
  static const struct {
    const char* id;
    const void* table;
  } tables[] = {{HOIST_SHAPES, &shapes},   {HOIST_EVENTS, &events},       {HOIST_PRE_FILTER, &pre_filters},
                {HOIST_FILTER, &filters},  {HOIST_SCORE, &scores},        {HOIST_POST_FILTER, &post_filters},
                {HOIST_COMMIT, &commit},   {HOIST_ORDER, &order},         {HOIST_REPORT, &report},
                {HOIST_BATCH, &batch},     {HOIST_PLACEMENT, &placement}};
  for (size_t i = 0; i < sizeof tables / sizeof tables[0]; ++i) {
    if (strcmp(id, tables[i].id) == 0) return tables[i].table;
  }
  return NULL;
}

static const hoist_plugin plugin = {sizeof plugin, 0, "Tour", "1.0", "Uses all of the ABI.", create, free, extension};
static const hoist_plugin* const plugins[] = {&plugin};
HOIST_EXPORT const hoist_library hoist_entry = {HOIST_ABI_MAJOR, HOIST_ABI_MINOR, 1, plugins};
