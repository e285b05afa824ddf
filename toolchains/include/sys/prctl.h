#pragma once

#include <linux/prctl.h>
#include <sys/cdefs.h>

__BEGIN_DECLS

int prctl(int, ...);

__END_DECLS
