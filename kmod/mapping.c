// SPDX-License-Identifier: GPL-2.0-only
/*
 * mmap() of a set's buffers. A buffer outlives its mappings, because a mapping holds a reference on
 * the file, the file holds one on the set, and the set keeps its buffers until it is freed.
 */
#include <linux/mm.h>

#include "histogram.h"
#include "mapping.h"
#include "parking.h"
#include "rights.h"
#include "ring.h"
#include "set.h"
#include "stream.h"

/*
 * The driver counts the mappings that allow rdpmc, so each open must be paired with a close. The
 * kernel calls open when it splits or moves a mapping, but not for the first mmap().
 */
static void page_mapping_open(struct vm_area_struct *vma)
{
	papi_page_mapped(vma->vm_private_data, vma->vm_mm);
}

static void page_mapping_close(struct vm_area_struct *vma)
{
	papi_page_unmapped(vma->vm_private_data, vma->vm_mm);
}

static const struct vm_operations_struct page_mapping_ops = {
	.open = page_mapping_open,
	.close = page_mapping_close,
};

static int map_buffer(struct vm_area_struct *vma, const struct papi_buffer *buffer)
{
	if (!buffer || vma->vm_end - vma->vm_start > buffer->size)
		return -EINVAL;
	vm_flags_mod(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP, VM_MAYEXEC);
	return papi_buffer_map(buffer, vma);
}

static int map_page(struct vm_area_struct *vma, struct papi_counter_page *page)
{
	int err;

	if (vma->vm_flags & VM_WRITE)
		return -EINVAL;
	vm_flags_mod(vma, 0, VM_MAYWRITE);
	err = map_buffer(vma, &page->buffer);
	if (err)
		return err;
	vma->vm_private_data = page;
	vma->vm_ops = &page_mapping_ops;
	page_mapping_open(vma);
	return 0;
}

int papi_mapping_create(struct papi_set *set, struct vm_area_struct *vma)
{
	/* Pairs with the cmpxchg() in papi_set_add_ring(). */
	struct papi_ring *ring = smp_load_acquire(&set->ring);
	/* Pairs with the cmpxchg() in papi_set_add_histogram(). */
	struct papi_histogram *histogram = smp_load_acquire(&set->histogram);
	/* Pairs with the cmpxchg() in papi_set_add_parking(). */
	struct papi_parking *parking = smp_load_acquire(&set->parking);
	/* Pairs with the cmpxchg() in papi_set_add_stream(). */
	struct papi_stream *stream = smp_load_acquire(&set->stream);

	/*
	 * Mapping the page allows rdpmc in the whole process, so a descriptor that was passed to
	 * another user is not enough.
	 */
	if (!uid_eq(current_euid(), set->cred->euid))
		return -EPERM;
	if (READ_ONCE(set->revoked))
		return -EKEYREVOKED;
	if (!(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;

	switch (vma->vm_pgoff) {
	case PAPI_MAP_PAGE >> PAGE_SHIFT:
		if (!(papi_caller_rights() & PAPI_RIGHT_SELF))
			return -EACCES;
		return map_page(vma, &set->page);
	case PAPI_MAP_RING >> PAGE_SHIFT:
		return map_buffer(vma, ring ? &ring->buffer : NULL);
	case PAPI_MAP_HISTOGRAM >> PAGE_SHIFT:
		return map_buffer(vma, histogram ? &histogram->buffer : NULL);
	case PAPI_MAP_PARKING >> PAGE_SHIFT:
		return map_buffer(vma, parking ? &parking->buffer : NULL);
	case PAPI_MAP_STREAM >> PAGE_SHIFT:
		return map_buffer(vma, stream ? &stream->buffer : NULL);
	default:
		return -EINVAL;
	}
}
