#pragma once

#include <sys/ipc.h>

#define SHM_RDONLY 010000
#define SHM_HUGETLB 04000

struct shmid64_ds;

__BEGIN_DECLS

#if __ANDROID_API__ >= 26
int shmget(key_t, size_t, int);
void* shmat(int, const void*, int);
int shmdt(const void*);
int shmctl(int, int, struct shmid64_ds*);
#endif

__END_DECLS
