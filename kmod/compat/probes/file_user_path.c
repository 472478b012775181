// SPDX-License-Identifier: GPL-2.0-only
/* Since 6.8 a file that is mapped through overlayfs has the path and inode of the lower layer. */
/* Exports: backing_file_user_path */
#include <linux/fs.h>

static bool probe(struct file *file)
{
	return file_user_path(file) && file_user_inode(file);
}
