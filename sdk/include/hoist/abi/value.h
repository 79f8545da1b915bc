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

/* A JSON value. NULL stands for null and for absent alike.
 *
 * Values are interned: equal values have one address and one `id`. The host owns them, and they outlive the instance
 * that was given them, so it may keep them. */
typedef struct hoist_value {
  uint32_t type;
  uint32_t id;        /* dense, from 1 */
  uint32_t count;     /* bytes of `text`, elements of an array, or members of an object */
  uint32_t host_data; /* means nothing to a plugin */
  /* A scalar as JSON spells it, without quotes or escapes, ended by a zero. NULL for the others. */
  const char* text;
  /* An array's elements. For an object, key and value in turn, in byte order of the keys. NULL for scalars. */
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
