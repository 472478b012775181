// SPDX-License-Identifier: BSD-3-Clause
/*
 * Each event set has its own bases, so that one set's reset leaves the others alone.
 * A view is a tree with a node for each member of a group, at any depth. It only
 * grows, under the registry's lock, so reading it needs neither lock nor memory.
 */
#include <stdlib.h>
#include <sys/queue.h>

#include "event.h"

/* A reading to subtract later. Atomic, field by field. */
struct mark {
	unsigned long born; /* a member's registration, or the root's series; 0 for no reading */
	long long value;
};

struct node {
	struct member member; /* its @born is 0 at the root, which follows the name */
	unsigned long group_born; /* the parent's registration that it belongs to */
	struct mark base, peeked;
	struct node *children, *sibling;

	/* Under the lock: how many members of which registration have children. */
	unsigned long followed_born;
	size_t nr_followed;
};

struct sde_view {
	struct node root;
	unsigned long based_at, peeked_at; /* by the registry's clock */
	bool incomplete; /* for want of memory */
	LIST_ENTRY(sde_view) link;
};

struct number {
	enum {
		NOTHING, /* not registered, or an empty group */
		UNKNOWN, /* a part of the interval is missing */
		WHOLE,
		REAL,
	} is;
	long long bits;
};

static LIST_HEAD(, sde_view) views;

static bool follow(struct node *node)
{
	const struct event *group = node->member.event;

	if (kind_of(group) != KIND_GROUP || (node->member.born && node->member.born != group->born))
		return true;
	if (node->followed_born != group->born)
		node->nr_followed = 0;
	node->followed_born = group->born;

	for (; node->nr_followed < group->nr_members; node->nr_followed++) {
		const struct member *member = &group->members[node->nr_followed];
		struct node *child;

		if (!papi_sde_member_is_current(member))
			continue;
		child = malloc(sizeof(*child));
		if (!child)
			return false;
		*child = (struct node){ *member, group->born, .sibling = node->children };
		store_release(node->children, child);
	}
	for (struct node *child = node->children; child; child = child->sibling) {
		if (!follow(child))
			return false;
	}
	return true;
}

void papi_sde_views_follow(void)
{
	for (struct sde_view *view = LIST_FIRST(&views); view; view = LIST_NEXT(view, link))
		WRITE_ONCE(view->incomplete, !follow(&view->root));
}

static void free_children(const struct node *node)
{
	for (struct node *child = node->children, *next; child; child = next) {
		next = child->sibling;
		free_children(child);
		free(child);
	}
}

void papi_sde_view_close(struct sde_view *view)
{
	papi_sde_lock();
	LIST_REMOVE(view, link);
	papi_sde_unlock();
	free_children(&view->root);
	free(view);
}

int papi_sde_view_open(uint32_t id, struct sde_view **opened)
{
	struct sde_view *view = calloc(1, sizeof(*view));
	bool is_whole;

	if (!view)
		return SDE_ENOMEM;
	view->root.member.event = papi_sde_event_at(id);
	papi_sde_lock();
	is_whole = follow(&view->root);
	LIST_INSERT_HEAD(&views, view, link);
	papi_sde_unlock();
	if (!is_whole) {
		papi_sde_view_close(view);
		return SDE_ENOMEM;
	}
	*opened = view;
	return SDE_OK;
}

static double as_double(struct number number)
{
	return number.is == REAL ? GET_DOUBLE_SDE(number.bits) : (double)number.bits;
}

static struct number combine(uint32_t operation, struct number a, struct number b)
{
	bool a_is_less;

	if (a.is == UNKNOWN || b.is == NOTHING)
		return a;
	if (b.is == UNKNOWN || a.is == NOTHING)
		return b;
	if (a.is == WHOLE && b.is == WHOLE) {
		if (operation == PAPI_SDE_SUM)
			return (struct number){ WHOLE, wrapping_sum(a.bits, b.bits) };
		a_is_less = a.bits < b.bits;
		return a_is_less == (operation == PAPI_SDE_MIN) ? a : b;
	}
	if (operation == PAPI_SDE_SUM)
		return (struct number){ REAL, bits_of(as_double(a) + as_double(b)) };
	a_is_less = as_double(a) < as_double(b);
	return (struct number){ REAL, bits_of(as_double(
					      a_is_less == (operation == PAPI_SDE_MIN) ? a : b)) };
}

/* Integers wrap, and reals are the bits of doubles. */
static long long subtract_values(bool real, long long a, long long b)
{
	return real ? bits_of(GET_DOUBLE_SDE(a) - GET_DOUBLE_SDE(b)) :
		      (long long)((unsigned long long)a - (unsigned long long)b);
}

static void set_mark(struct mark *mark, unsigned long born, long long value)
{
	WRITE_ONCE(mark->value, value);
	store_release(mark->born, born);
}

/* Take the base before the value, so that a reset in another thread cannot make it negative. */
static struct mark base_of(const struct node *node)
{
	unsigned long born = load_acquire(node->base.born);

	return (struct mark){ born, load_acquire(node->base.value) };
}

/* The change of a count that stands at @now, and began at 0 when the clock was @now.born. */
static struct number change(const struct sde_view *view, struct mark base, struct mark now,
			    bool real)
{
	if (base.born == now.born)
		now.value = subtract_values(real, now.value, base.value);
	/* It joined a group during the interval, and had been counting before that. */
	else if (now.born <= READ_ONCE(view->based_at))
		return (struct number){ .is = UNKNOWN };
	return (struct number){ real ? REAL : WHOLE, now.value };
}

static struct number measure_leaf(const struct sde_view *view, struct node *node, bool peek)
{
	struct event *event = node->member.event;
	/* Copies, since a callback may end the registration. */
	const struct source source = event->source;
	const struct series series = event->series;
	const long long initial = event->initial;
	const bool real = is_real(&source);
	const struct mark base = base_of(node);
	struct mark now = { .born = event->born };

	now.value = papi_sde_fetch(event, &source);
	if (source.mode & PAPI_SDE_INSTANT)
		return (struct number){ real ? REAL : WHOLE, now.value };
	now.value = subtract_values(real, now.value, initial);
	if (node == &view->root)
		now = (struct mark){ series.id, wrapping_sum(series.total, now.value) };
	if (peek)
		set_mark(&node->peeked, now.born, now.value);
	return change(view, base, now, real);
}

static struct number measure(const struct sde_view *view, struct node *node, bool peek);

static struct number measure_group(const struct sde_view *view, struct node *node, bool peek)
{
	const uint32_t operation = node->member.event->source.operation;
	const unsigned long born = node->member.event->born;
	struct number result = { .is = NOTHING };

	for (struct node *child = load_acquire(node->children); child; child = child->sibling) {
		if (child->group_born == born)
			result = combine(operation, result, measure(view, child, peek));
	}
	if (peek)
		set_mark(&node->peeked, born, 0);
	/* A group stays a double when its last such member has gone. */
	if (result.is == WHOLE && READ_ONCE(node->member.event->has_reals))
		return (struct number){ REAL, bits_of(as_double(result)) };
	return result;
}

/* A member that has gone during the interval has taken its share of the change with it. */
static struct number measure_absent(const struct sde_view *view, struct node *node, bool peek)
{
	bool counted = READ_ONCE(node->base.born) || node->member.born > READ_ONCE(view->based_at);

	if (peek)
		set_mark(&node->peeked, 0, 0);
	return (struct number){ .is = counted ? UNKNOWN : NOTHING };
}

static struct number measure_visited(const struct sde_view *view, struct node *node, bool peek)
{
	if (node->member.event->source.kind == KIND_GROUP)
		return measure_group(view, node, peek);
	return measure_leaf(view, node, peek);
}

/* For a member of a group. */
static struct number measure(const struct sde_view *view, struct node *node, bool peek)
{
	struct event *event = node->member.event;
	struct number result;
	struct visit visit;

	if (!papi_sde_visit(&visit, event))
		return measure_absent(view, node, peek);
	result = node->member.born == event->born ? measure_visited(view, node, peek) :
						    measure_absent(view, node, peek);
	papi_sde_leave(&visit);
	return result;
}

static struct sde_reading reading_of(struct number number, bool registered)
{
	static const enum sde_outcome outcomes[] = {
		[NOTHING] = SDE_NO_VALUE,
		[UNKNOWN] = SDE_COUNT_LOST,
		[WHOLE] = SDE_HAS_INTEGER,
		[REAL] = SDE_HAS_REAL,
	};

	return (struct sde_reading){ outcomes[number.is], registered, number.bits };
}

/* Has a count of this name, which is no part of the present one, ended during the interval? */
static bool ended_in_interval(const struct sde_view *view, unsigned long ended_at)
{
	return ended_at > READ_ONCE(view->based_at);
}

static struct sde_reading measure_registered(struct sde_view *view, bool peek)
{
	const struct event *event = view->root.member.event;
	bool lost = !(event->source.mode & PAPI_SDE_INSTANT) &&
		    ended_in_interval(view, event->series.previous_end);
	struct number number;

	if (reads_as_pointer(event->source.kind))
		return (struct sde_reading){ .outcome = SDE_HAS_POINTER, .registered = true };
	number = measure_visited(view, &view->root, peek);
	return reading_of(lost ? (struct number){ .is = UNKNOWN } : number, true);
}

static struct number measure_remains(struct sde_view *view, struct mark base,
				     const struct remains *remains, bool peek)
{
	const struct series *series = &remains->series;

	if (peek)
		set_mark(&view->root.peeked, series->id, series->total);
	if (ended_in_interval(view, series->id ? series->previous_end : remains->ended_at))
		return (struct number){ .is = UNKNOWN };
	if (series->id)
		return change(view, base, (struct mark){ series->id, series->total }, false);
	/* A count that ended before the interval has counted nothing in it. */
	return (struct number){ .is = remains->was_count ? WHOLE : NOTHING };
}

static struct sde_reading measure_root(struct sde_view *view, bool peek)
{
	struct event *event = view->root.member.event;
	const struct mark base = base_of(&view->root);
	struct sde_reading reading;
	struct remains remains;
	unsigned long clock;
	struct visit visit;

	do {
		clock = papi_sde_clock();
		if (papi_sde_visit(&visit, event)) {
			reading = measure_registered(view, peek);
			papi_sde_leave(&visit);
			return reading;
		}
		remains = papi_sde_copy_remains(event);
	} while (clock != papi_sde_clock());
	return reading_of(measure_remains(view, base, &remains, peek), false);
}

int papi_sde_view_measure(struct sde_view *view, bool peek, struct sde_reading *reading)
{
	if (peek)
		WRITE_ONCE(view->peeked_at, papi_sde_clock());
	*reading = measure_root(view, peek);
	return READ_ONCE(view->incomplete) ? SDE_ENOMEM : SDE_OK;
}

static int read_number(struct sde_view *view, long long *value, bool peek)
{
	struct sde_reading reading;
	int err = papi_sde_view_measure(view, peek, &reading);

	*value = sde_value_or_marker(&reading);
	if (peek && reading.outcome == SDE_HAS_POINTER)
		*value = 0;
	return err;
}

/* SDE_EINVAL if it is not registered as anything that has a copy. */
static int make_copy(struct event *event, void **copy)
{
	struct visit visit;
	int err = SDE_EINVAL;

	if (!papi_sde_visit(&visit, event))
		return err;
	if (event->source.kind == KIND_RECORDER)
		err = papi_sde_copy_records(event, copy);
	else if (event->source.kind == KIND_QUARTILE)
		err = papi_sde_copy_quartile(event->source.pointer, event->source.quartile, copy);
	else if (event->source.kind == KIND_COUNTING_SET)
		err = papi_sde_copy_counting_set(event, copy);
	papi_sde_leave(&visit);
	return err;
}

int papi_sde_view_read(struct sde_view *view, long long *value)
{
	struct event *event = view->root.member.event;
	void *copy = NULL;
	int err;

	if (!reads_as_pointer(kind_of(event)))
		return read_number(view, value, false);
	err = make_copy(event, &copy);
	*value = err ? -1 : (long long)(uintptr_t)copy;
	return err == SDE_EINVAL ? SDE_OK : err;
}

int papi_sde_view_peek(struct sde_view *view, long long *value)
{
	return read_number(view, value, true);
}

static void rebase(struct node *node)
{
	set_mark(&node->base, load_acquire(node->peeked.born), READ_ONCE(node->peeked.value));
	for (struct node *child = load_acquire(node->children); child; child = child->sibling)
		rebase(child);
}

void papi_sde_view_rebase(struct sde_view *view)
{
	rebase(&view->root);
	WRITE_ONCE(view->based_at, READ_ONCE(view->peeked_at));
}
