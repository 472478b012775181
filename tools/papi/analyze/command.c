// SPDX-License-Identifier: BSD-3-Clause
/*
 * "papi analyze": gets the counts of events over the benchmarks, from cat_collect's files or by
 * measuring, and prints what each event appears to count.
 */
#include "cat/event_list.h"
#include "cat/output.h"
#include "collected.h"
#include "command.h"
#include "document.h"
#include "event_name.h"
#include "events.h"
#include "plot.h"
#include "preset_check.h"
#include "replace.h"
#include "table.h"

enum {
	OPTION_PRESETS = LONG_ONLY(0),
	OPTION_SVG,
	OPTION_CONF
};

struct analysis {
	json_t *named_events; /* an array of the names given with -e */
	const char *plot_directory, *config_file;
	int repeats;
	bool presets, json, failed;
	bool measured; /* the counts are measured now, and not read from files */
	json_t *rows;
	json_t *plotted; /* for each event name, the number of plots written so far */
};

static const struct column event_columns[] = {
	{ "event", "EVENT", COLUMN_TEXT },    { "verdict", "VERDICT", COLUMN_TEXT },
	{ "fit", "FIT", COLUMN_PERCENT },     { "factor", "FACTOR", COLUMN_NUMBER },
	{ "summary", "COUNTS", COLUMN_TEXT }, { 0 },
};

static const struct column preset_columns[] = {
	{ "event", "PRESET", COLUMN_TEXT },
	{ "status", "STATUS", COLUMN_TEXT },
	{ "expected", "EXPECTED", COLUMN_TEXT },
	{ "fit", "FIT", COLUMN_PERCENT },
	{ "factor", "FACTOR", COLUMN_NUMBER },
	{ "summary", "COUNTS", COLUMN_TEXT },
	{ 0 },
};

static json_t *describe_fit(const struct fit *fit)
{
	if (!fit->signature)
		return json_pack("{sn sn sn}", "counts", "fit", "factor");
	return json_pack("{ss so so}", "counts", fit->signature->name, "fit",
			 json_number(1 - fit->error), "factor", json_number(fit->factor));
}

static json_t *make_row(const struct subject *subject, const struct finding *finding)
{
	json_t *used = json_array(), *alike = json_array(), *row, *best;
	char *summary =
		subject->error ? format_text("%s", subject->error) : describe_finding(finding);

	for (int i = 0; i < NR_BENCHMARKS; i++)
		if (subject->responses[i].benchmark)
			json_array_append_new(used, json_string(benchmarks[i]->name));
	for (size_t i = 1; i < finding->nr_fits; i++)
		json_array_append_new(alike, describe_fit(&finding->fits[i]));
	row = json_pack("{so so ss so}", "event", json_text(subject->event), "benchmarks", used,
			"verdict", subject->error ? "error" : verdict_name(finding->verdict),
			"summary", json_text(summary));
	best = describe_fit(finding->nr_fits ? finding->fits : &(struct fit){ 0 });
	json_object_update(row, best);
	json_decref(best);
	json_object_set_new(row, "alike", alike);
	json_object_set_new(row, "nearest",
			    finding->nearest.signature ? describe_fit(&finding->nearest) :
							 json_null());
	free(summary);
	return row;
}

/* An event can occur in several input directories, so its later plots get numbered names. */
static void save_plot(struct analysis *analysis, const struct subject *subject,
		      const struct finding *finding, json_t *row)
{
	long long number = integer_in(analysis->plotted, subject->event) + 1;
	char *suffix = number > 1 ? format_text("%%-%lld.svg", number) : format_text(".svg");
	char *path = event_path(analysis->plot_directory, subject->event, suffix);
	FILE *svg = start_replacing(path);

	plot(svg, subject, finding);
	finish_replacing(svg);
	json_object_set_new_nocheck(analysis->plotted, subject->event, json_integer(number));
	json_object_set_new(row, "plot", json_text(path));
	free(path);
	free(suffix);
}

/*
 * Returns the note in the definition of @preset, or NULL. Always NULL for results from files, which
 * may come from a machine with other definitions.
 */
static const char *note_of(const struct analysis *analysis, const char *preset)
{
	static PAPI_event_info_t info;

	if (!analysis->measured)
		return NULL;
	look_up_event(preset, &info);
	return *info.note ? info.note : NULL;
}

static void analyze(const struct subject *subject, void *context)
{
	struct analysis *analysis = context;
	struct finding finding;
	json_t *row;

	if (analysis->presets && strncmp(subject->event, PRESET_PREFIX, strlen(PRESET_PREFIX)) != 0)
		return;
	finding = examine(subject);
	row = make_row(subject, &finding);
	if (analysis->presets)
		analysis->failed |=
			!check_preset(row, subject, &finding, note_of(analysis, subject->event));
	if (subject->error)
		analysis->failed = true;
	else if (analysis->plot_directory)
		save_plot(analysis, subject, &finding, row);
	json_array_append_new(analysis->rows, row);
	free_finding(&finding);
}

static void list_events(struct event_list *events, const struct analysis *analysis)
{
	PAPI_event_info_t preset = { 0 };

	for (size_t i = 0; i < json_array_size(analysis->named_events); i++)
		add_event(events, json_string_value(json_array_get(analysis->named_events, i)));
	if (events->count)
		return;
	while (next_preset(&preset))
		if (!why_not_available(&preset))
			keep_event(events, preset.symbol);
	if (!events->count)
		errx(EXIT_FAILURE,
		     "this machine has no presets to check; \"papi doctor\" says why");
}

static void measure(struct analysis *analysis, struct survey *survey, bool benchmarks_named)
{
	struct event_list events = { 0 };
	struct config config;

	init_library();
	load_config(&config, analysis->config_file);
	config.repeats = analysis->repeats ?: config.repeats;
	list_events(&events, analysis);
	if (drop_impossible_benchmarks(&config, survey->chosen) && benchmarks_named)
		analysis->failed = true;
	if (!any_chosen(survey->chosen))
		exit(EXIT_FAILURE);
	if (analysis->plot_directory)
		prepare_directory(analysis->plot_directory);
	survey->config = &config;
	run_survey(survey, events.names, events.count);
	survey->config = NULL;
	free_event_list(&events);
}

static void choose_benchmarks(bool *chosen, char *list)
{
	for (const char *name; (name = strsep(&list, ","));) {
		int which = find_benchmark(name);

		if (which < 0)
			usage_error(
				"there is no benchmark '%s'; choose from branch, dcr, dcw, ic, flops, vec and instr",
				name);
		chosen[which] = true;
	}
}

static void name_events(json_t *names, char *list)
{
	for (const char *name; (name = next_event_name(&list));)
		json_array_append_new(names, json_string_nocheck(name));
}

static void parse_options(struct analysis *analysis, bool *chosen, const struct tool *tool,
			  int argc, char **argv)
{
	bool has_events;
	int key;

	while ((key = next_option(tool, argc, argv))) {
		if (key == 'e')
			name_events(analysis->named_events, optarg);
		else if (key == 'b')
			choose_benchmarks(chosen, optarg);
		else if (key == 'n')
			analysis->repeats = number_argument(key, 1, MAX_REPEATS);
		else if (key == OPTION_PRESETS)
			analysis->presets = true;
		else if (key == OPTION_SVG)
			analysis->plot_directory = optarg;
		else if (key == OPTION_CONF)
			analysis->config_file = optarg;
		else
			analysis->json = true;
	}
	has_events = json_array_size(analysis->named_events);
	analysis->measured = optind == argc;
	if (analysis->measured && !has_events && !analysis->presets)
		usage_error(
			"name a directory or file that cat_collect wrote, or give -e or --presets");
	if (!analysis->measured && (has_events || analysis->repeats || analysis->config_file))
		usage_error("-e, -n and --conf apply only when measuring, not when reading files");
	if (has_events && analysis->presets)
		usage_error("-e and --presets cannot be combined");
}

static int run(const struct command *command, int argc, char **argv)
{
	struct analysis analysis = { .named_events = json_array(),
				     .rows = json_array(),
				     .plotted = json_object() };
	struct survey survey = { .deliver = analyze, .context = &analysis };
	json_t *document = json_pack("{so}", "events", analysis.rows);
	bool benchmarks_named;

	parse_options(&analysis, survey.chosen, &command->tool, argc, argv);
	benchmarks_named = any_chosen(survey.chosen);
	if (!benchmarks_named)
		memset(survey.chosen, true, sizeof(survey.chosen));
	if (analysis.measured) {
		measure(&analysis, &survey, benchmarks_named);
	} else {
		if (analysis.plot_directory)
			prepare_directory(analysis.plot_directory);
		analysis.failed |= read_collected(&survey, argv + optind, argc - optind) > 0;
	}

	if (!json_array_size(analysis.rows))
		errx(EXIT_FAILURE, "there is no %s to analyze",
		     analysis.presets ? "preset" : "event");
	if (analysis.json)
		print_json(stdout, document);
	else
		print_table(stdout, analysis.presets ? preset_columns : event_columns,
			    analysis.rows);
	json_decref(document);
	json_decref(analysis.named_events);
	json_decref(analysis.plotted);
	return analysis.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command analyze_command = {
	.run = run,
	.tool = {
		.subcommand = "analyze",
		.summary = "Find out what events really count.",
		.operands = "[DIR|FILE]...",
		.options = {
			{ 'e', "events", "EVENTS", "measure these events now instead of reading files" },
			{ OPTION_PRESETS, "presets", NULL, "check that each preset counts what its name says" },
			{ 'b', "benchmarks", "LIST", "use only these: branch,dcr,dcw,ic,flops,vec,instr" },
			{ 'n', "iterations", "N", "keep the median of N measurements (default 3)" },
			{ OPTION_CONF, "conf", "FILE", "read cache sizes from FILE instead of .cat_cfg" },
			{ OPTION_SVG, "svg", "DIR", "write a plot of each event into DIR" },
			JSON_OPTION,
		},
		.details = "Examples:\n"
			   "  papi analyze -e r00c4,PAPI_BR_TKN -b branch,instr\n"
			   "  papi analyze --presets\n"
			   "  cat_collect -k 1 -branch -out results && papi analyze --svg plots results\n",
	},
};
