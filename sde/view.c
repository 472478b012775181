// SPDX-License-Identifier: BSD-3-Clause
/*
 * Views: how an event set reads an event. Each set has its own view of the event, with its own
 * bases, so that resetting one set does not affect another.
 *
 * A view is a tree. The root stands for the event, and if that is a group, there is a node for each
 * member at any depth. Nodes are added under the registry lock and are freed only when the view is
 * closed, so reading a view neither locks nor allocates.
 *
 * To "peek" is to read and also to save each node's reading; papi_sde_view_rebase() then makes the
 * saved readings the bases. "The interval" is the time since the peek that gave the bases.
 */
#include <stdlib.h>
#include <sys/queue.h>

#include "event.h"

/* A reading, and the registration that it was taken from. Each field is accessed atomically. */
struct snapshot {
	/* A member's registration or the root's series; 0 if no reading. */
	unsigned long registered_at;
	long long value;
};

struct node {
	struct member member; /* the root has @registered_at 0, and matches any registration */
	/* The registration of the parent that this node belongs to. */
	unsigned long group_registered_at;
	struct snapshot base, peeked;
	struct node *children, *sibling;

	/*
	 * Guarded by the registry lock: the first @nr_synced members of the group's registration
	 * @synced_registered_at have been given child nodes.
	 */
	unsigned long synced_registered_at;
	size_t nr_synced;
};

struct sde_view {
	struct node root;
	unsigned long based_at, peeked_at; /* values of the registry clock */
	bool incomplete; /* a node could not be allocated, so reads fail */
	LIST_ENTRY(sde_view) link;
};

struct number {
	enum {
		NOTHING, /* not registered, or an empty group */
		UNKNOWN, /* the count is missing for some of the interval */
		INTEGER,
		REAL,
	} is;
	long long bits;
};

static LIST_HEAD(, sde_view) views;

/* Add a node for each new member below @node. Returns false if out of memory. */
static bool sync_children(struct node *node)
{
	const struct event *group = node->member.event;

	if (kind_of(group) != KIND_GROUP ||
	    (node->member.registered_at && node->member.registered_at != group->registered_at))
		return true;
	if (node->synced_registered_at != group->registered_at)
		node->nr_synced = 0;
	node->synced_registered_at = group->registered_at;

	for (; node->nr_synced < group->nr_members; node->nr_synced++) {
		const struct member *member = &group->members[node->nr_synced];
		struct node *child;

		if (!papi_sde_member_is_current(member))
			continue;
		child = malloc(sizeof(*child));
		if (!child)
			return false;
		*child = (struct node){ *member, group->registered_at, .sibling = node->children };
		/* Pairs with the acquire loads in measure_group() and rebase(). */
		store_release(node->children, child);
	}
	for (struct node *child = node->children; child; child = child->sibling) {
		if (!sync_children(child))
			return false;
	}
	return true;
}

void papi_sde_views_sync(void)
{
	for (struct sde_view *view = LIST_FIRST(&views); view; view = LIST_NEXT(view, link))
		WRITE_ONCE(view->incomplete, !sync_children(&view->root));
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
	bool is_complete;

	if (!view)
		return SDE_ENOMEM;
	view->root.member.event = papi_sde_event_at(id);
	papi_sde_lock();
	is_complete = sync_children(&view->root);
	LIST_INSERT_HEAD(&views, view, link);
	papi_sde_unlock();
	if (!is_complete) {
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
	if (a.is == INTEGER && b.is == INTEGER) {
		if (operation == PAPI_SDE_SUM)
			return (struct number){ INTEGER, wrapping_sum(a.bits, b.bits) };
		a_is_less = a.bits < b.bits;
		return a_is_less == (operation == PAPI_SDE_MIN) ? a : b;
	}
	if (operation == PAPI_SDE_SUM)
		return (struct number){ REAL, bits_of(as_double(a) + as_double(b)) };
	a_is_less = as_double(a) < as_double(b);
	return (struct number){ REAL, bits_of(as_double(
					      a_is_less == (operation == PAPI_SDE_MIN) ? a : b)) };
}

/* Returns @a - @b. Integers wrap around; if @real, all three are bit patterns of doubles. */
static long long subtract_values(bool real, long long a, long long b)
{
	return real ? bits_of(GET_DOUBLE_SDE(a) - GET_DOUBLE_SDE(b)) :
		      (long long)((unsigned long long)a - (unsigned long long)b);
}

static void set_snapshot(struct snapshot *snapshot, unsigned long registered_at, long long value)
{
	WRITE_ONCE(snapshot->value, value);
	/* Pairs with the acquire loads of @registered_at in base_of() and rebase(). */
	store_release(snapshot->registered_at, registered_at);
}

/*
 * Call this before reading the event's value. In the other order, a reset by another thread could
 * move the base past that value, and make the difference negative. The acquire loads keep that
 * order, and pair with the release store in set_snapshot().
 */
static struct snapshot base_of(const struct node *node)
{
	unsigned long registered_at = load_acquire(node->base.registered_at);

	return (struct snapshot){ registered_at, load_acquire(node->base.value) };
}

/*
 * The change during the interval of a count that now stands at @now.value, and was 0 at the time
 * @now.registered_at.
 */
static struct number change(const struct sde_view *view, struct snapshot base, struct snapshot now,
			    bool real)
{
	if (base.registered_at == now.registered_at)
		now.value = subtract_values(real, now.value, base.value);
	/* No base, yet older than the interval: the event has joined a group since the rebase. */
	else if (now.registered_at <= READ_ONCE(view->based_at))
		return (struct number){ .is = UNKNOWN };
	return (struct number){ real ? REAL : INTEGER, now.value };
}

static struct number measure_leaf(const struct sde_view *view, struct node *node, bool peek)
{
	struct event *event = node->member.event;
	/* Copy these fields first, because a callback may unregister its own event. */
	const struct source source = event->source;
	const struct series series = event->series;
	const long long initial = event->initial;
	const bool real = is_real(&source);
	const struct snapshot base = base_of(node);
	struct snapshot now = { .registered_at = event->registered_at };

	now.value = papi_sde_fetch(event, &source);
	if (source.mode & PAPI_SDE_INSTANT)
		return (struct number){ real ? REAL : INTEGER, now.value };
	now.value = subtract_values(real, now.value, initial);
	if (node == &view->root)
		now = (struct snapshot){ series.id, wrapping_sum(series.total, now.value) };
	if (peek)
		set_snapshot(&node->peeked, now.registered_at, now.value);
	return change(view, base, now, real);
}

static struct number measure(const struct sde_view *view, struct node *node, bool peek);

static struct number measure_group(const struct sde_view *view, struct node *node, bool peek)
{
	const uint32_t operation = node->member.event->source.operation;
	const unsigned long registered_at = node->member.event->registered_at;
	struct number result = { .is = NOTHING };

	for (struct node *child = load_acquire(node->children); child; child = child->sibling) {
		if (child->group_registered_at == registered_at)
			result = combine(operation, result, measure(view, child, peek));
	}
	if (peek)
		set_snapshot(&node->peeked, registered_at, 0);
	/* A group still reads as a double after its last floating-point member has gone. */
	if (result.is == INTEGER && READ_ONCE(node->member.event->has_reals))
		return (struct number){ REAL, bits_of(as_double(result)) };
	return result;
}

/*
 * For a member that is no longer registered. If it had a base, or was registered during the
 * interval, then its contribution is lost, and the group's value is unknown.
 */
static struct number measure_absent(const struct sde_view *view, struct node *node, bool peek)
{
	bool counted = READ_ONCE(node->base.registered_at) ||
		       node->member.registered_at > READ_ONCE(view->based_at);

	if (peek)
		set_snapshot(&node->peeked, 0, 0);
	return (struct number){ .is = counted ? UNKNOWN : NOTHING };
}

/* The caller holds a reference to the node's event. */
static struct number measure_referenced(const struct sde_view *view, struct node *node, bool peek)
{
	if (node->member.event->source.kind == KIND_GROUP)
		return measure_group(view, node, peek);
	return measure_leaf(view, node, peek);
}

/* Measure a member of a group. */
static struct number measure(const struct sde_view *view, struct node *node, bool peek)
{
	struct event *event = node->member.event;
	struct number result;
	struct event_ref ref;

	if (!papi_sde_event_get(&ref, event))
		return measure_absent(view, node, peek);
	result = node->member.registered_at == event->registered_at ?
			 measure_referenced(view, node, peek) :
			 measure_absent(view, node, peek);
	papi_sde_event_put(&ref);
	return result;
}

static struct sde_reading reading_of(struct number number, bool registered)
{
	static const enum sde_outcome outcomes[] = {
		[NOTHING] = SDE_NO_VALUE,
		[UNKNOWN] = SDE_COUNT_LOST,
		[INTEGER] = SDE_HAS_INTEGER,
		[REAL] = SDE_HAS_REAL,
	};

	return (struct sde_reading){ outcomes[number.is], registered, number.bits };
}

/* Did an earlier series of this name end, at @ended_at, during the interval and so lose counts? */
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
	number = measure_referenced(view, &view->root, peek);
	return reading_of(lost ? (struct number){ .is = UNKNOWN } : number, true);
}

/* Measure a root event that is not registered now, from what its past registrations counted. */
static struct number measure_history(struct sde_view *view, struct snapshot base,
				     const struct history *history, bool peek)
{
	const struct series *series = &history->series;

	if (peek)
		set_snapshot(&view->root.peeked, series->id, series->total);
	if (ended_in_interval(view, series->id ? series->previous_end : history->ended_at))
		return (struct number){ .is = UNKNOWN };
	if (series->id)
		return change(view, base, (struct snapshot){ series->id, series->total }, false);
	/* A delta event that was unregistered before the interval has counted 0 during it. */
	return (struct number){ .is = history->was_count ? INTEGER : NOTHING };
}

static struct sde_reading measure_root(struct sde_view *view, bool peek)
{
	struct event *event = view->root.member.event;
	const struct snapshot base = base_of(&view->root);
	struct sde_reading reading;
	struct history history;
	unsigned long clock;
	struct event_ref ref;

	/* The registry clock is the seqlock for the copy of the history. */
	do {
		clock = papi_sde_clock();
		if (papi_sde_event_get(&ref, event)) {
			reading = measure_registered(view, peek);
			papi_sde_event_put(&ref);
			return reading;
		}
		history = papi_sde_copy_history(event);
	} while (clock != papi_sde_clock());
	return reading_of(measure_history(view, base, &history, peek), false);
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

/* Returns SDE_EINVAL unless @event is registered as a recorder, a quartile or a counting set. */
static int make_copy(struct event *event, void **copy)
{
	struct event_ref ref;
	int err = SDE_EINVAL;

	if (!papi_sde_event_get(&ref, event))
		return err;
	if (event->source.kind == KIND_RECORDER)
		err = papi_sde_copy_records(event, copy);
	else if (event->source.kind == KIND_QUARTILE)
		err = papi_sde_copy_quartile(event->source.pointer, event->source.quartile, copy);
	else if (event->source.kind == KIND_COUNTING_SET)
		err = papi_sde_copy_counting_set(event, copy);
	papi_sde_event_put(&ref);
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
	set_snapshot(&node->base, load_acquire(node->peeked.registered_at),
		     READ_ONCE(node->peeked.value));
	for (struct node *child = load_acquire(node->children); child; child = child->sibling)
		rebase(child);
}

void papi_sde_view_rebase(struct sde_view *view)
{
	rebase(&view->root);
	WRITE_ONCE(view->based_at, READ_ONCE(view->peeked_at));
}
