/* Stands in for the C library's allocator, and counts every call that anything makes to it. */
#ifndef HEAP_H
#define HEAP_H

#include <errno.h>
#include <stddef.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);

static volatile unsigned long heap_calls;

void *malloc(size_t size) { return heap_calls++, __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return heap_calls++, __libc_calloc(count, size); }
void *realloc(void *block, size_t size) { return heap_calls++, __libc_realloc(block, size); }
void *aligned_alloc(size_t alignment, size_t size) { return heap_calls++, __libc_memalign(alignment, size); }
void free(void *block) { heap_calls++, __libc_free(block); }

int posix_memalign(void **out, size_t alignment, size_t size) {
    *out = aligned_alloc(alignment, size);
    return *out ? 0 : ENOMEM;
}

#endif
