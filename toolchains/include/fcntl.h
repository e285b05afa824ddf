#pragma once

#include <bits/fcntl.h>
#include <bits/seek.h>
#include <linux/stat.h>
#include <sys/types.h>

__BEGIN_DECLS

int open(const char*, int, ...);
int open64(const char*, int, ...);
int openat(int, const char*, int, ...);
int creat(const char*, mode_t);
int fcntl(int, int, ...);
int posix_fallocate(int, off_t, off_t) __OFFSET64(posix_fallocate64);

__END_DECLS
