#pragma once

#include <linux/utime.h>
#include <sys/types.h>

__BEGIN_DECLS

int utime(const char*, const struct utimbuf*);

__END_DECLS
