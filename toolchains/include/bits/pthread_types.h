#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/cdefs.h>

typedef long pthread_t, pthread_condattr_t, pthread_mutexattr_t, pthread_rwlockattr_t;
typedef int pthread_key_t, pthread_once_t;

#ifdef __LP64__
typedef struct {
  long __opaque[7];
} pthread_attr_t;
typedef struct {
  int __opaque[12];
} pthread_cond_t;
typedef struct {
  int __opaque[10];
} pthread_mutex_t;
typedef struct {
  int __opaque[14];
} pthread_rwlock_t;
#else
typedef struct {
  long __opaque[6];
} pthread_attr_t;
typedef struct {
  int __opaque[1];
} pthread_cond_t;
typedef struct {
  int __opaque[1];
} pthread_mutex_t;
typedef struct {
  int __opaque[10];
} pthread_rwlock_t;
#endif

#if __ANDROID_API__ >= 24
typedef struct {
  long __opaque[32 / sizeof(long)];
} pthread_barrier_t;
typedef struct {
  long __opaque[8 / sizeof(long)];
} pthread_spinlock_t;
typedef int pthread_barrierattr_t;
#endif
