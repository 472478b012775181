// SPDX-License-Identifier: BSD-3-Clause
/* Counting sets: multisets that keep, for each element, its insertions less its removals. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "event.h"

/* A node of the tsearch() tree whose root is the event's @data. */
struct element {
	const void *key; /* points to @bytes, or in a search key to the caller's element */
	size_t key_size, size;
	uint32_t type_id, count;
	char bytes[];
};

/* The result of list_element(). Thread-local, because twalk() passes no context to its callback. */
static per_thread cset_list_object_t *listed;
static per_thread bool list_is_incomplete;

static int compare_elements(const void *left, const void *right)
{
	const struct element *a = left, *b = right;

	if (a->type_id != b->type_id)
		return a->type_id < b->type_id ? -1 : 1;
	if (a->key_size != b->key_size)
		return a->key_size < b->key_size ? -1 : 1;
	return memcmp(a->key, b->key, a->key_size);
}

int papi_sde_create_counting_set(papi_handle_t library, const char *name, void **set)
{
	const struct source source = { .kind = KIND_COUNTING_SET, .mode = PAPI_SDE_INSTANT };

	if (set)
		*set = NULL;
	return library ? papi_sde_define(library, name, &source, set) : SDE_OK;
}

void papi_sde_free_counting_set(void *data)
{
	tdestroy(data, free);
}

static int insert(struct event *set, const struct element *wanted)
{
	struct element **found = tfind(wanted, &set->data, compare_elements), *element;

	if (found && (*found)->count == UINT32_MAX)
		return refuse("%s: the element's count has reached its maximum", set->name);
	if (found) {
		(*found)->count++;
		return SDE_OK;
	}
	element = malloc(sizeof(*element) + wanted->size);
	if (!element)
		return SDE_ENOMEM;
	*element = *wanted;
	element->key = memcpy(element->bytes, wanted->key, wanted->size);
	element->count = 1;
	if (tsearch(element, &set->data, compare_elements))
		return SDE_OK;
	free(element);
	return SDE_ENOMEM;
}

static int take_out(struct event *set, const struct element *wanted)
{
	struct element **found = tfind(wanted, &set->data, compare_elements);
	struct element *element = found ? *found : NULL;

	if (element && !--element->count) {
		tdelete(element, &set->data, compare_elements);
		free(element);
	}
	return SDE_OK;
}

static int change(struct event *set, const struct element *wanted,
		  int (*how)(struct event *set, const struct element *wanted))
{
	int err;

	if (!set)
		return SDE_OK;
	if (!wanted->key || wanted->key_size > wanted->size || wanted->size > PTRDIFF_MAX)
		return refuse("%s: the element is NULL, or shorter than its key", set->name);
	err = papi_sde_lock_data(set, KIND_COUNTING_SET);
	if (err)
		return err == SDE_EINVAL ?
			       refuse("%s is not currently registered as a counting set",
				      set->name) :
			       err;
	err = how(set, wanted);
	papi_sde_unlock_data(set);
	return err;
}

int papi_sde_counting_set_insert(void *set, size_t size, size_t key_size, const void *element,
				 uint32_t type_id)
{
	const struct element wanted = { element, key_size, size, .type_id = type_id };

	return change(set, &wanted, insert);
}

int papi_sde_counting_set_remove(void *set, size_t key_size, const void *element, uint32_t type_id)
{
	const struct element wanted = { element, key_size, key_size, .type_id = type_id };

	return change(set, &wanted, take_out);
}

static void list_element(const void *node, VISIT order, int depth maybe_unused)
{
	const struct element *element = *(const struct element *const *)node;
	cset_list_object_t *object;
	void *bytes;

	if (order != postorder && order != leaf)
		return;
	object = malloc(sizeof(*object));
	bytes = malloc(element->size ?: 1);
	if (!object || !bytes) {
		free(object);
		free(bytes);
		list_is_incomplete = true;
		return;
	}
	memcpy(bytes, element->bytes, element->size);
	*object = (cset_list_object_t){ element->count, element->type_id, element->size, bytes,
					listed };
	listed = object;
}

static void free_list(cset_list_object_t *object)
{
	for (cset_list_object_t *next; object; object = next) {
		next = object->next;
		free(object->ptr);
		free(object);
	}
}

int papi_sde_copy_counting_set(struct event *set, void **copy)
{
	int err = papi_sde_lock_data(set, KIND_COUNTING_SET);

	if (err)
		return err;
	list_is_incomplete = false;
	twalk(set->data, list_element);
	if (list_is_incomplete) {
		free_list(listed);
		err = SDE_ENOMEM;
	} else {
		*copy = listed;
	}
	listed = NULL;
	papi_sde_unlock_data(set);
	return err;
}
