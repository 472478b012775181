// SPDX-License-Identifier: BSD-3-Clause
/* Reading the small text files of /proc and /sys. */
#include "doctor.h"

const char *read_setting(const char *path)
{
	static char text[4096];
	FILE *file = fopen(path, "re");
	size_t length = file ? fread(text, 1, sizeof(text) - 1, file) : 0;

	if (file)
		fclose(file);
	memset(text + length, 0, sizeof(text) - length);
	if (length && text[length - 1] == '\n')
		text[length - 1] = '\0';
	return text;
}

long read_number_setting(const char *path, long otherwise)
{
	const char *text = read_setting(path);

	return *text ? strtol(text, NULL, 10) : otherwise;
}
