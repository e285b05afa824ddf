#pragma once

#include <stddef.h>
#include <stdio.h>
#include <sys/cdefs.h>

__BEGIN_DECLS

void* malloc(size_t);
void* calloc(size_t, size_t);
void* realloc(void*, size_t);
void* memalign(size_t, size_t);
void free(void*);
size_t malloc_usable_size(const void*);
#if __ANDROID_API__ >= 29
void* reallocarray(void*, size_t, size_t);
#endif

__END_DECLS
