// SPDX-License-Identifier: GPL-2.0-only
/* The memory behind counter pages, rings, histograms and parking words. */
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "buffer.h"
#include "quota.h"

/*
 * The user chose the size, so a lack of memory is an ordinary error: it should neither start the
 * OOM killer nor fill the log.
 */
#define BUFFER_GFP (GFP_KERNEL | PAPI_GFP_MAPPABLE_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

static void free_page_array(struct page **pages, size_t count)
{
	while (count)
		__free_page(pages[--count]);
	kvfree(pages);
}

/*
 * Allocates the pages one by one, and not with vmalloc(). In 7.3 a failed vmalloc() frees its pages
 * only later. Until then the memory cgroup is full, and the caller's next allocation gets the
 * caller killed.
 */
static void *papi_buffer_fill(struct papi_buffer *buffer, size_t wanted)
{
	struct page **pages = kvmalloc_array(wanted, sizeof(*pages), GFP_KERNEL | __GFP_NOWARN);
	void *memory = NULL;
	size_t count;

	if (!pages)
		return NULL;
	for (count = 0; count < wanted && !fatal_signal_pending(current); count++) {
		pages[count] = alloc_page(BUFFER_GFP | __GFP_ZERO);
		if (!pages[count])
			break;
		cond_resched();
	}
	if (count == wanted)
		memory = vmap(pages, count, VM_MAP, PAGE_KERNEL);
	if (memory)
		buffer->pages = pages;
	else
		free_page_array(pages, count);
	return memory;
}

int papi_buffer_alloc(struct papi_buffer *buffer, struct papi_quota *quota, u64 size)
{
	int err;

	/* The ioctls report sizes in 32 bits. */
	if (size > SZ_2G)
		return -EDQUOT;
	size = PAGE_ALIGN(size);
	err = papi_quota_charge(quota, PAPI_QUOTA_KIB, size / SZ_1K);
	if (err)
		return err;

	buffer->memory = papi_buffer_fill(buffer, size >> PAGE_SHIFT);
	if (!buffer->memory) {
		papi_quota_uncharge(quota, PAPI_QUOTA_KIB, size / SZ_1K);
		return -ENOMEM;
	}
	buffer->size = size;
	buffer->quota = quota;
	return 0;
}

/*
 * remap_vmalloc_range() would be shorter, but it needs memory from vmalloc_user(), which is not
 * charged to a memory cgroup.
 */
int papi_buffer_map(const struct papi_buffer *buffer, struct vm_area_struct *vma)
{
	unsigned long offset;
	int err = 0;

	for (offset = 0; !err && offset < vma->vm_end - vma->vm_start; offset += PAGE_SIZE)
		err = vm_insert_page(vma, vma->vm_start + offset,
				     buffer->pages[offset >> PAGE_SHIFT]);
	return err;
}

void papi_buffer_free(struct papi_buffer *buffer)
{
	vunmap(buffer->memory);
	free_page_array(buffer->pages, buffer->size >> PAGE_SHIFT);
	papi_quota_uncharge(buffer->quota, PAPI_QUOTA_KIB, buffer->size / SZ_1K);
}
