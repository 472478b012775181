// SPDX-License-Identifier: BSD-3-Clause
/* The commands papi grant and papi revoke. */
#include "command.h"
#include "grant_file.h"
#include "names.h"
#include "saved_grants.h"

#define RIGHTS_HELP                                                                   \
	"Rights:\n"                                                                   \
	"  self     user-mode counts and samples of the user's own processes\n"       \
	"  kernel   kernel-mode counts, and kernel addresses in samples\n"            \
	"  cpu      everything that runs on a CPU, other users' processes included\n" \
	"  uncore   uncore and energy counters\n\n"

struct request {
	struct grant grant;
	const char *grantee, *job, *file;
	bool standing, dry_run;
};

static uint32_t parse_rights(char *list)
{
	uint32_t rights = 0;

	while (list) {
		const char *name = strsep(&list, ",");

		if (!right_named(name))
			usage_error("\"%s\" is not a right; the rights are %s", name,
				    names_of_bits(ALL_RIGHTS, right_names, ""));
		rights |= right_named(name);
	}
	return rights;
}

static void set_once(const char **field, const char *what)
{
	if (*field)
		usage_error("give %s, not several", what);
	*field = optarg;
}

static struct request parse_request(const struct command *command, int argc, char **argv)
{
	struct request request = { 0 };
	int option;

	while ((option = next_option(&command->tool, argc, argv))) {
		if (option == 'u' || option == 'g')
			set_once(&request.grantee, "one user or one group");
		else if (option == 'j')
			set_once(&request.job, "one job");
		else if (option == 'f')
			set_once(&request.file, "one file");
		request.grant.is_group |= option == 'g';
		request.standing |= option == 's';
		request.dry_run |= option == 'n';
	}
	while (optind < argc)
		request.grant.rights |= parse_rights(argv[optind++]);
	if (request.job && !is_job_name(request.job))
		usage_error(
			"\"%s\" cannot name a job: it must be a valid file name, with no slash and no leading dot",
			request.job);
	return request;
}

static struct grant resolve(struct request request)
{
	if (!request.grantee)
		usage_error("name a user with --user, or a group with --group");
	if (!find_grantee(&request.grant, request.grantee))
		errx(EXIT_FAILURE, "there is no %s \"%s\"",
		     request.grant.is_group ? "group" : "user", request.grantee);
	return request.grant;
}

static int grant_from_file(const char *path, bool dry_run)
{
	struct grant_list list = { 0 };
	int status = read_grants(path, &list);

	for (size_t i = 0; dry_run && i < list.count; i++) {
		const struct grant *grant = &list.grants[i];

		printf("%s %u %s\n", grant->is_group ? "group" : "user", grant->id,
		       names_of_bits(grant->rights, right_names, "none"));
	}
	if (!dry_run)
		status |= give_all(&list);
	free(list.grants);
	return status;
}

static int run_grant(const struct command *command, int argc, char **argv)
{
	struct request request = parse_request(command, argc, argv);
	bool names_a_grant = request.grantee || request.job || request.grant.rights;
	struct grant grant;

	if (names_a_grant + request.standing + !!request.file > 1)
		usage_error(
			"--standing and --file cannot be combined with each other, or with a user, group, job or right");
	if (request.dry_run && !request.file)
		usage_error("--dry-run needs --file");
	if (request.file)
		return grant_from_file(request.file, request.dry_run);
	if (request.standing)
		return grant_standing();
	grant = resolve(request);
	if (request.job)
		return grant_for_job(request.job, grant);
	if (!grant.rights)
		usage_error("say which rights to grant");
	return give_rights(grant);
}

static int run_revoke(const struct command *command, int argc, char **argv)
{
	struct request request = parse_request(command, argc, argv);

	if (request.job && (request.grantee || request.grant.rights))
		usage_error("--job takes back all of a job's rights; name no user, group or right");
	if (request.job)
		return revoke_for_job(request.job);
	request.grant.rights = request.grant.rights ?: ALL_RIGHTS;
	return take_rights(resolve(request));
}

/* clang-format off */
#define GRANTEE_OPTIONS						\
	{ 'u', "user", "USER", "a user, by name or number" },	\
	{ 'g', "group", "GROUP", "a group, by name or number" }

const struct command grant_command = {
	.run = run_grant,
	.tool = {
		.subcommand = "grant",
		.summary = "Give a user or a group rights to count.",
		.operands = "RIGHT[,RIGHT...]",
		.options = {
			GRANTEE_OPTIONS,
			{ 'j', "job", "NAME", "grant only until \"papi revoke --job NAME\"" },
			{ 's', "standing", NULL, "apply " SITE_GRANTS " and running jobs' grants" },
			{ 'f', "file", "FILE", "apply the grants in FILE" },
			{ 'n', "dry-run", NULL, "with --file: only check the file and print its grants" },
		},
		.details = RIGHTS_HELP
			   "Grants last until the module is unloaded. The node's set-up runs\n"
			   "\"papi grant --standing\" each time the module is loaded.\n\n"
			   "Example:\n  papi grant --user alice kernel,cpu\n",
	},
};

const struct command revoke_command = {
	.run = run_revoke,
	.tool = {
		.subcommand = "revoke",
		.summary = "Take grants back, and stop the event sets that needed them.",
		.operands = "[RIGHT...]",
		.options = {
			GRANTEE_OPTIONS,
			{ 'j', "job", "NAME", "the job's rights that no other standing grant gives" },
		},
		.details = RIGHTS_HELP
			   "If no right is named, all are taken back. Rights that the user has by\n"
			   "default, or through a group, remain.\n\n"
			   "Example:\n  papi revoke --user alice cpu\n",
	},
};
/* clang-format on */
