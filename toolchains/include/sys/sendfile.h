#pragma once

#include <sys/types.h>

__BEGIN_DECLS

ssize_t sendfile(int, int, off_t*, size_t) __OFFSET64(sendfile64);

__END_DECLS
