// SPDX-License-Identifier: BSD-3-Clause
/* The flame graph of the HTML page: its data and its markup. flame_graph.js draws it. */
#include "call_tree.h"
#include "document.h"
#include "profile.h"

/* Calls with a smaller share count as their caller's own, which bounds the size of the page. */
#define LEAST_SHARE 2e-5

static const char markup[] =
	"<style>\n"
	".controls { display: flex; flex-wrap: wrap; gap: .5rem 1rem; align-items: center; }\n"
	".controls input[type=search] { flex: 0 1 18rem; min-width: 0; }\n"
	".controls input[type=search], .controls button { padding: .3rem .7rem; font: inherit; "
	"color: inherit; background: var(--page); border: 1px solid var(--line); border-radius: 6px; }\n"
	".controls button:disabled { opacity: .45; }\n"
	"#detail { margin: .6rem 0; min-height: 1.5em; color: var(--dim); }\n"
	"#window { max-height: 42rem; overflow-y: auto; }\n"
	"#flame { position: relative; font-size: 12px; }\n"
	"#flame div { position: absolute; height: 20px; line-height: 19px; text-indent: 4px; "
	"overflow: hidden; white-space: pre; text-overflow: ellipsis; cursor: pointer; "
	"background: hsl(var(--hue) var(--fill)); box-shadow: inset -1px -1px var(--card); }\n"
	"#flame div:hover { filter: brightness(1.1); }\n"
	"#flame .inlined { font-style: italic; }\n"
	"#flame .outer { opacity: .55; }\n"
	"#flame .plain { background: var(--track); }\n"
	"#flame .cut { background: var(--warning); outline: 1px dashed var(--edge); outline-offset: -2px; }\n"
	"#flame .match { background: #c0269b; color: #fff; }\n"
	"</style>\n"
	"<noscript><p class=\"warning\">The flame graph needs JavaScript.</p></noscript>\n"
	"<div class=\"controls\">"
	"<input type=\"search\" id=\"search\" placeholder=\"Search for a function\" "
	"aria-label=\"Search for a function\"/>"
	"<button type=\"button\" id=\"reset\">Zoom out</button>"
	"<label><input type=\"checkbox\" id=\"reverse\"/> Callees on top</label>"
	"<output id=\"found\"></output></div>\n"
	"<p id=\"detail\" class=\"name\"></p>\n";

static json_t *describe_function(const struct sampled_function *function)
{
	char *name = frame_name(function);
	json_t *entry =
		json_pack("[s s? b]", name, text_in(function->row, "object"), function->is_inlined);

	free(name);
	return entry;
}

/*
 * Each of "functions" is [name, object, is inlined]. Each of "calls" is [caller, function, samples,
 * estimate], with its callees included; the caller is the number of an earlier call, from 1, or 0.
 */
json_t *describe_flame_graph(const struct call_tree *tree, double estimate)
{
	int *numbers = allocate(count_calls(tree), sizeof(*numbers));
	json_t *functions = json_array(), *calls = json_array();
	struct key_counts listed = { 0 }; /* by position; a count is the number in @functions */

	for (size_t i = 0; i < count_calls(tree); i++) {
		const struct call *call = call_at(tree, i);
		struct key_count *function;

		if (!call->total.samples || call->total.estimate < LEAST_SHARE * estimate)
			continue;
		function = count_key(&listed, call->function->position, 0);
		if (!function->count) {
			json_array_append_new(functions, describe_function(call->function));
			function->count = (long long)listed.nr_entries;
		}
		json_array_append_new(calls, json_pack("[i I I f]",
						       call->caller ? numbers[call->caller->id] : 0,
						       function->count - 1, call->total.samples,
						       call->total.estimate));
		numbers[i] = (int)json_array_size(calls);
	}
	free_key_counts(&listed);
	free(numbers);
	return json_pack("{so so}", "functions", functions, "calls", calls);
}

/* The data is an attribute's text, and the script shows names as text, so none can become markup. */
void page_flame_graph(FILE *page, const json_t *graph)
{
	char *data = json_dumps(graph, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));

	fprintf(page, "%s<div id=\"window\"><div id=\"flame\" data-graph=\"", markup);
	print_markup(page, data);
	fputs("\"></div></div>\n", page);
	free(data);
}
