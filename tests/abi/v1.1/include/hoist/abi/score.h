/* Extension point: scores the feasible nodes. The node with the highest weighted sum wins, and a tie goes to the
 * lowest node id. */
#ifndef HOIST_ABI_SCORE_H
#define HOIST_ABI_SCORE_H

#include <hoist/abi/filter.h>

#define HOIST_SCORE "hoist.score/1"

/* Values of `scale`: how the host normalises raw scores to the range 0 to 100, in every attempt. min and max are the
 * lowest and highest raw scores among the feasible nodes. */
#define HOIST_SCALE_NONE 0U     /* raw scores are already 0 to 100; any other is an error */
#define HOIST_SCALE_TO_MAX 1U   /* 100 * raw / max; 0 if max is 0 */
#define HOIST_SCALE_FROM_MAX 2U /* 100 - 100 * raw / max; 100 if max is 0 */
#define HOIST_SCALE_MIRRORED 3U /* 100 * (max + min - raw) / max; 100 if max is 0 */
/* 100.0 * ((raw - min) / (max - min)), in doubles. Only this scale allows negative raw scores. */
#define HOIST_SCALE_TO_RANGE 4U

/* A raw score that leaves the node out of min and max, and gives it 0. It is not allowed with HOIST_SCALE_NONE. */
#define HOIST_NO_SCORE INT32_MIN

typedef struct hoist_score {
  uint32_t size;
  uint32_t depends; /* a HOIST_DEPENDS_ON_ value: see filter.h */
  uint32_t scale;
  /* Sets scores[n] for each node n of the set. So that a loop can be vectorised, the function may also write the
   * correct score of any other node that the set's words cover.
   *
   * With HOIST_DEPENDS_ON_ANYTHING, the set is exactly the feasible nodes, and the function may write anything to
   * the rest of the column. Otherwise the column is the host's cache, and the set may be any nodes. */
  hoist_status (*score)(void* self, void* shape, const hoist_nodes* nodes, int32_t* scores);
} hoist_score;

#endif
