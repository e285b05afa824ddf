#pragma once

#include <linux/times.h>
#include <sys/types.h>

__BEGIN_DECLS

clock_t times(struct tms*);

__END_DECLS
