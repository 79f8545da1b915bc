/* Fields of pods, nodes, other objects and arguments, as read-only trees. */
#ifndef HOIST_ABI_VALUE_H
#define HOIST_ABI_VALUE_H

#include <hoist/abi/base.h>
#include <string.h>

#define HOIST_TYPE_BOOLEAN 1U
#define HOIST_TYPE_NUMBER 2U
#define HOIST_TYPE_STRING 3U
#define HOIST_TYPE_ARRAY 4U
#define HOIST_TYPE_OBJECT 5U

/* A JSON value. NULL stands both for JSON's null and for an absent member.
 *
 * Values are interned: equal values have the same address and the same `id`. The host owns them. They outlive the
 * instance that received them, so the instance may keep them. */
typedef struct hoist_value {
  uint32_t type;
  uint32_t id;        /* dense, from 1 */
  uint32_t count;     /* bytes of `text`, elements of an array, or members of an object */
  uint32_t host_data; /* means nothing to a plugin */
  /* A scalar as JSON spells it, but without quotes or escapes, and ended by a zero byte. NULL for an array or an
   * object. */
  const char* text;
  /* An array's elements. For an object, keys and values alternate, sorted by the bytes of the keys. NULL for a
   * scalar. */
  const struct hoist_value* const* items;
} hoist_value;

/* The member `key` of `object`, or NULL. `object` may be NULL or of any type. */
static inline const hoist_value* hoist_member(const hoist_value* object, const char* key) {
  if (object != NULL && object->type == HOIST_TYPE_OBJECT) {
    for (size_t i = 0; i < object->count; ++i) {
      if (strcmp(object->items[2 * i]->text, key) == 0) {
        return object->items[2 * i + 1];
      }
    }
  }
  return NULL;
}

#endif
