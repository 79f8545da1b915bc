/* Extension point: how good each node is. The highest weighted sum wins, and of equals the lowest node id. */
#ifndef HOIST_ABI_SCORE_H
#define HOIST_ABI_SCORE_H

#include <hoist/abi/filter.h>

#define HOIST_SCORE "hoist.score/1"

/* How the host turns raw scores into 0 to 100, on every attempt. min and max are over the feasible nodes. */
#define HOIST_SCALE_NONE 0U     /* they already are; any other score is an error */
#define HOIST_SCALE_TO_MAX 1U   /* 100 * raw / max; 0 if max is 0 */
#define HOIST_SCALE_FROM_MAX 2U /* 100 - 100 * raw / max; 100 if max is 0 */
#define HOIST_SCALE_MIRRORED 3U /* 100 * (max + min - raw) / max; 100 if max is 0 */
#define HOIST_SCALE_TO_RANGE 4U /* 100.0 * ((raw - min) / (max - min)) in doubles; the one for negative scores */

/* A raw score for a scaled column: the node gets 0, and has no part in min and max. */
#define HOIST_NO_SCORE INT32_MIN

typedef struct hoist_score {
  uint32_t size;
  uint32_t depends; /* HOIST_DEPENDS_ON_ */
  uint32_t scale;
  /* Sets scores[n] for each node n of the set. It may also set the true score of any other node in the set's words.
   * With HOIST_DEPENDS_ON_ANYTHING the set is exactly the feasible nodes, and the rest of the column is free to
   * overwrite. Otherwise the set may be any nodes. */
  hoist_status (*score)(void* self, void* shape, const hoist_nodes* nodes, int32_t* scores);
} hoist_score;

#endif
