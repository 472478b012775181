// SPDX-License-Identifier: BSD-3-Clause
#include <math.h>
#include <sys/param.h>

#include "messages.h"
#include "source.h"

char *spell_for_socket(const char *spelling, int cpu)
{
	return format_text("%s:cpu=%d", spelling, cpu);
}

int try_event(const char *spelling, int cpu, unsigned int flags)
{
	PAPIX_meter_t *meter = NULL;
	int err = PAPIX_meter_create(&meter, flags) ?: PAPIX_meter_add_event(meter, spelling);

	err = err ?: PAPIX_meter_add_target(meter, PAPIX_TARGET_CPU, cpu, 0);
	PAPIX_meter_destroy(meter);
	return err;
}

void add_source_input(struct source *source, int event, int socket, char *spelling)
{
	source->inputs = grow_array(source->inputs, source->nr_inputs, sizeof(*source->inputs));
	source->inputs[source->nr_inputs++] =
		(struct source_input){ event, socket, spelling, .value = -1 };
}

void clear_source(struct source *source)
{
	close_source(source);
	while (source->nr_inputs)
		free(source->inputs[--source->nr_inputs].spelling);
	free(source->inputs);
	source->inputs = NULL;
}

void close_source(struct source *source)
{
	PAPIX_meter_destroy(source->meter);
	source->meter = NULL;
}

static int code_of(const char *spelling)
{
	int code = 0;

	PAPI_event_name_to_code(spelling, &code);
	return code;
}

/* A meter has one value for all spellings of an event. */
static int add_to_meter(struct source *source, struct source_input *input)
{
	for (const struct source_input *earlier = source->inputs; earlier < input; earlier++) {
		if (earlier->value >= 0 && code_of(earlier->spelling) == code_of(input->spelling)) {
			input->value = earlier->value;
			return PAPI_OK;
		}
	}
	input->value = PAPIX_meter_num_values(source->meter);
	return PAPIX_meter_add_event(source->meter, input->spelling);
}

/* With @is_choosy, leave out the events that this CPU lacks, as a hybrid's small cores may. */
static int start_meter(struct source *source, unsigned int flags, bool is_choosy)
{
	int err = PAPIX_meter_create(&source->meter, flags);

	for (int i = 0; i < source->nr_inputs && !err; i++) {
		struct source_input *input = &source->inputs[i];

		input->value = -1;
		if (!is_choosy || try_event(input->spelling, source->cpu, flags) != PAPI_ENOEVNT)
			err = add_to_meter(source, input);
	}
	err = err ?: PAPIX_meter_add_target(source->meter, PAPIX_TARGET_CPU, source->cpu, 0);
	err = err ?: PAPIX_meter_start(source->meter);
	source->start_nsec = monotonic_nsec();
	if (err && !is_choosy)
		say_once("%s", PAPIX_last_error());
	if (err)
		close_source(source);
	return err;
}

bool open_source(struct source *source, unsigned int flags)
{
	int err = source->meter || !source->nr_inputs ? PAPI_OK : start_meter(source, flags, false);

	return !(err == PAPI_ENOEVNT ? start_meter(source, flags, true) : err);
}

/* The library scales a count up by its coverage, but a total may have only what was counted. */
static void take_value(struct portion *portion, const PAPIX_value_t *value, long long nsec)
{
	if (value->reason || value->coverage <= 0)
		return;
	portion->count = value->value;
	portion->counted_nsec = nsec;
	if (value->flags & PAPIX_VALUE_LEVEL)
		return;
	portion->count = fmax(0, value->value * value->coverage);
	if (value->flags & PAPIX_VALUE_INTEGER)
		portion->count = round(portion->count);
	if (value->coverage < 1)
		portion->counted_nsec = MIN(nsec - 1, llround(value->coverage * (double)nsec));
}

void read_source(struct source *source, long long now)
{
	long long open_nsec = now - MAX(source->read_nsec, source->start_nsec);

	if (source->meter && PAPIX_meter_read(source->meter, PAPIX_METER_RESET)) {
		say_once("counts were lost: %s", PAPIX_last_error());
		close_source(source);
	}
	for (int i = 0; i < source->nr_inputs; i++) {
		struct source_input *input = &source->inputs[i];
		PAPIX_value_t value;

		input->portion = (struct portion){ .wanted_nsec = now - source->read_nsec };
		if (source->meter && input->value >= 0 && open_nsec > 0 &&
		    !PAPIX_meter_value(source->meter, input->value, &value, sizeof(value)))
			take_value(&input->portion, &value, open_nsec);
	}
	source->read_nsec = now;
}
