#pragma once

#include <asm/ioctls.h>
#include <linux/ioctl.h>
#include <linux/sockios.h>
#include <sys/cdefs.h>

__BEGIN_DECLS

int ioctl(int, int, ...);

__END_DECLS
