#pragma once

#include <linux/time.h>
#include <sys/cdefs.h>

#ifdef __LP64__
typedef struct {
  int __opaque[4];
} sem_t;
#else
typedef struct {
  int __opaque[1];
} sem_t;
#endif

__BEGIN_DECLS

int sem_init(sem_t*, int, unsigned int);
int sem_destroy(sem_t*);
int sem_post(sem_t*);
int sem_wait(sem_t*);
int sem_trywait(sem_t*);
int sem_timedwait(sem_t*, const struct timespec*);
int sem_getvalue(sem_t*, int*);

__END_DECLS
