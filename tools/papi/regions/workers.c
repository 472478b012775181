// SPDX-License-Identifier: BSD-3-Clause
/* Joining the outermost regions of workers with the main thread's regions of the same name. */
#include "document.h"
#include "workers.h"

#define NODE_KEY_SIZE 24

int find_main_thread(const struct rank *rank)
{
	/* If the program's first region is in a parallel section, a worker may be thread 0. */
	for (int i = 0; rank->pid && i < rank->nr_threads; i++) {
		if (rank->threads[i].tid == rank->pid)
			return i;
	}
	return 0;
}

static const char *key_of(char key[NODE_KEY_SIZE], const struct node *node)
{
	snprintf(key, NODE_KEY_SIZE, "%p", (const void *)node);
	return key;
}

/*
 * Returns the main thread's time in @node, JSON null if that is not known, or NULL if it has none.
 */
static const json_t *time_in(const struct main_thread *main_thread, const struct node *node)
{
	char key[NODE_KEY_SIZE];

	return json_object_get(main_thread->times, key_of(key, node));
}

void index_main_thread(struct main_thread *main_thread)
{
	main_thread->places = json_object();
	main_thread->times = json_object();
	for (int id = 0; id < main_thread->thread->nr_records; id++) {
		const struct value *nsec =
			known_value(&main_thread->thread->records[id], FIELD_NSEC);
		const struct node *node = main_thread->nodes[id];
		char key[NODE_KEY_SIZE];
		const json_t *time;

		if (!node)
			continue;
		time = time_in(main_thread, node);
		if (!time)
			json_object_set_new(main_thread->places, node->name,
					    json_object_get(main_thread->places, node->name) ?
						    json_null() :
						    json_of_node(node));
		json_object_set_new(
			main_thread->times, key_of(key, node),
			nsec && !json_is_null(time) ?
				json_real(json_number_value(time) + (double)value_number(nsec)) :
				json_null());
	}
}

void free_main_thread(struct main_thread *main_thread)
{
	free(main_thread->nodes);
	json_decref(main_thread->places);
	json_decref(main_thread->times);
}

/*
 * When the worker began @name, the main thread was in @node. It may not have reached its own @name
 * yet, or be inside that, or have gone on to the next region. So look outwards from @node.
 */
static struct node *parent_by_hint(struct tree *tree, const struct main_thread *main_thread,
				   struct node *node, const char *name)
{
	for (; node != &tree->root; node = node->parent) {
		if (!strcmp(node->name, name))
			return node->parent;
		if (time_in(main_thread, find_child(tree, node, name)))
			break;
	}
	return node;
}

/* Without a hint, the name must have one place in the main thread, and the call must fit there. */
static struct node *parent_by_name(struct tree *tree, const struct main_thread *main_thread,
				   const struct record *record)
{
	const struct node *twin = node_of_json(json_object_get(main_thread->places, record->name));
	const struct value *nsec = known_value(record, FIELD_NSEC);
	const json_t *room = twin ? time_in(main_thread, twin->parent) : NULL;

	if (!room || (nsec && json_is_real(room) && value_number(nsec) > json_real_value(room)))
		return &tree->root;
	return twin->parent;
}

struct node *parent_of_worker_region(struct tree *tree, const struct main_thread *main_thread,
				     const struct thread *worker, const struct record *record)
{
	/* Hints name the regions of thread 0. */
	bool has_hint = worker->has_hints && main_thread->thread->number == 0;
	int within = record->within;

	if (!json_object_get(main_thread->places, record->name) || (has_hint && within == NO_HINT))
		return &tree->root;
	if (has_hint && within < main_thread->thread->nr_records && main_thread->nodes[within])
		return parent_by_hint(tree, main_thread, main_thread->nodes[within], record->name);
	return parent_by_name(tree, main_thread, record);
}
