#pragma once

#include <sys/types.h>

#define IPC_PRIVATE ((key_t)0)
#define IPC_CREAT 01000
#define IPC_EXCL 02000
#define IPC_RMID 0

__BEGIN_DECLS

key_t ftok(const char*, int);

__END_DECLS
