#pragma once

#include <linux/auxvec.h>
#include <sys/cdefs.h>

#if defined(__aarch64__) || defined(__arm__)
#include <asm/hwcap.h>
#endif

__BEGIN_DECLS

unsigned long getauxval(unsigned long);

__END_DECLS
