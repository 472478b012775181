// SPDX-License-Identifier: BSD-3-Clause
/* Folded stacks, as FlameGraph and speedscope read them: "main;solve;exp 1234" on each line. */
#include "call_tree.h"
#include "document.h"
#include "text.h"
#include "tool.h"

/* The format has no escapes, so the characters that a reader would act on are replaced. */
static char *folded_name(const struct sampled_function *function)
{
	char *name = frame_name(function), *blank = strrchr(name, ' '), *marked;

	for (char *at = name; (at = strchr(at, ';'));)
		*at = ':';
	/* A number before the line's own would be taken for the first of two profiles. */
	if (blank && !blank[1 + strspn(blank + 1, "0123456789.")])
		*blank = '_';
	if (!function->is_inlined)
		return name;
	marked = format_text("%s_[i]", name);
	free(name);
	return marked;
}

void print_folded(FILE *stream, const struct call_tree *tree, bool weighs)
{
	const struct sampled_code *code = tree->code;
	char **names = allocate(code->nr_functions, sizeof(char *));
	const char **frames = allocate(count_calls(tree), sizeof(char *));

	for (size_t i = 0; i < code->nr_functions; i++)
		names[i] = folded_name(code->functions[i]);
	for (size_t i = 0; i < count_calls(tree); i++) {
		struct tally self = call_at(tree, i)->self;
		size_t depth = 0;

		if (!self.samples)
			continue;
		for (const struct call *call = call_at(tree, i); call; call = call->caller)
			frames[depth++] = names[call->function->position];
		while (depth--) {
			print_text(stream, frames[depth]);
			fputc(depth ? ';' : ' ', stream);
		}
		fprintf(stream, "%.0f\n", weighs ? self.estimate : (double)self.samples);
	}
	for (size_t i = 0; i < code->nr_functions; i++)
		free(names[i]);
	free(names);
	free(frames);
}
