#pragma once

#include <linux/errno.h>
#include <sys/cdefs.h>

#define ENOTSUP EOPNOTSUPP
#define errno (*__errno())

__BEGIN_DECLS

int* __errno(void) __attribute__((__const__));

__END_DECLS
