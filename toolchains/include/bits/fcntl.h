/* The kernel's flags for opening files, with record locks that follow the width of off_t. */
#pragma once

#include <sys/types.h>

#define HAVE_ARCH_STRUCT_FLOCK 1
#include <linux/fcntl.h>
#undef HAVE_ARCH_STRUCT_FLOCK

struct flock {
  short l_type, l_whence;
  off_t l_start, l_len;
  pid_t l_pid;
};

#ifdef __USE_FILE_OFFSET64
#undef F_GETLK
#undef F_SETLK
#undef F_SETLKW
#define F_GETLK F_GETLK64
#define F_SETLK F_SETLK64
#define F_SETLKW F_SETLKW64
#endif
