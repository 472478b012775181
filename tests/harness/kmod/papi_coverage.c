// SPDX-License-Identifier: GPL-2.0-only
/*
 * Notes which basic blocks of papi.ko have run, over all its loads. It takes the
 * place of KCOV, which sees neither interrupts nor threads that have not asked.
 * The file papi_coverage in debugfs lists their offsets into the module's text.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/sizes.h>

#include "papi_coverage.h"

static unsigned long text_start;
static bool reached[SZ_256K];
static struct dentry *listing;

notrace __no_sanitize_address void papi_block_runs(void)
{
	unsigned long offset = _RET_IP_ - text_start;

	if (offset < ARRAY_SIZE(reached))
		reached[offset] = true;
}
EXPORT_SYMBOL_GPL(papi_block_runs);

static int module_changes(struct notifier_block *notifier, unsigned long state, void *data)
{
	struct module *module = data;

	if (state == MODULE_STATE_COMING && !strcmp(module->name, "papi"))
		text_start = (unsigned long)module->mem[MOD_TEXT].base;
	return NOTIFY_OK;
}

static struct notifier_block module_watcher = { .notifier_call = module_changes };

static int reached_show(struct seq_file *file, void *unused)
{
	unsigned int offset;

	for (offset = 0; offset < ARRAY_SIZE(reached); offset++) {
		if (reached[offset])
			seq_printf(file, "%x\n", offset);
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(reached);

static int __init coverage_init(void)
{
	int err = register_module_notifier(&module_watcher);

	if (!err)
		listing = debugfs_create_file("papi_coverage", 0400, NULL, NULL, &reached_fops);
	return err;
}

static void __exit coverage_exit(void)
{
	debugfs_remove(listing);
	unregister_module_notifier(&module_watcher);
}

module_init(coverage_init);
module_exit(coverage_exit);

MODULE_DESCRIPTION("Block coverage of papi.ko");
MODULE_LICENSE("GPL");
