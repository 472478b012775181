// SPDX-License-Identifier: BSD-3-Clause
/* The nodes and fields of the tree of regions. */
#include <math.h>
#include <stdint.h>

#include "document.h"
#include "tree.h"

void init_tree(struct tree *tree)
{
	*tree = (struct tree){
		.root.depth = -1,
		.node_index = json_object(),
		.field_index = json_object(),
	};
}

json_t *json_of_node(const struct node *node)
{
	return json_integer((intptr_t)node);
}

struct node *node_of_json(const json_t *json)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return (struct node *)(intptr_t)json_integer_value(json);
}

void free_tree(struct tree *tree)
{
	const char *key;
	json_t *address;

	json_object_foreach(tree->node_index, key, address) {
		struct node *node = node_of_json(address);

		free(node->sums.tallies);
		free(node->counts.items);
		free(node->metrics.items);
		free(node->uneven_counts);
		free(node->heights);
		free(node);
	}
	json_decref(tree->node_index);
	json_decref(tree->field_index);
	json_decref(tree->header);
	free(tree->fields);
	free_region_metrics(&tree->metrics);
}

struct node *next_node(const struct node *node)
{
	if (node->first_child)
		return node->first_child;
	while (node && !node->next_sibling)
		node = node->parent;
	return node ? node->next_sibling : NULL;
}

double self_time(const struct node *node)
{
	return fmax((double)tally_of(&node->sums, FIELD_NSEC)->sum - node->nested, 0);
}

const struct spread *spread_at(const struct spreads *spreads, int index)
{
	return index < spreads->count && spreads->items[index].nr_ranks > 1 ?
		       &spreads->items[index] :
		       NULL;
}

int merge_field(struct tree *tree, const struct field *field)
{
	char *name = format_text("%s%s", field->name, field->instant ? "=instant" : "");
	int index;

	if (!json_object_get(tree->field_index, name)) {
		json_object_set_new(tree->field_index, name, json_integer(tree->nr_fields));
		tree->fields = grow_array(tree->fields, tree->nr_fields, sizeof(*tree->fields));
		tree->fields[tree->nr_fields] = *field;
		tree->fields[tree->nr_fields++].name =
			json_object_iter_key(json_object_iter_at(tree->field_index, name));
	}
	index = (int)integer_in(tree->field_index, name);
	free(name);
	return index;
}

static char *key_of_child(const struct node *parent, const char *name)
{
	return format_text("%p %s", (const void *)parent, name);
}

struct node *find_child(const struct tree *tree, const struct node *parent, const char *name)
{
	char *key = key_of_child(parent, name);
	struct node *node = node_of_json(json_object_get(tree->node_index, key));

	free(key);
	return node;
}

struct node *make_child(struct tree *tree, struct node *parent, const char *name)
{
	struct node *node = find_child(tree, parent, name);
	char *key;

	if (node)
		return node;
	node = allocate(1, sizeof(*node));
	key = key_of_child(parent, name);
	json_object_set_new(tree->node_index, key, json_of_node(node));
	node->name = json_object_iter_key(json_object_iter_at(tree->node_index, key)) +
		     strlen(key) - strlen(name);
	free(key);
	node->parent = parent;
	node->depth = parent->depth + 1;
	*(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = node;
	parent->last_child = node;
	tree->nr_nodes++;
	return node;
}
