/* Clang's own limits.h includes this one, then adds the limits of the integer types. */
#pragma once

#include <float.h>
#include <linux/limits.h>
#include <sys/cdefs.h>

#define LONG_BIT __WORDSIZE
#define WORD_BIT 32
#define SSIZE_MAX __INTPTR_MAX__
#define MB_LEN_MAX 4
#define IOV_MAX 1024
#define HOST_NAME_MAX 255
#define PTHREAD_DESTRUCTOR_ITERATIONS 4
#define PTHREAD_KEYS_MAX 128
#define _POSIX_PATH_MAX 256
