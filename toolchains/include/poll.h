#pragma once

#include <linux/poll.h>
#include <signal.h>
#include <sys/cdefs.h>

typedef unsigned int nfds_t;

__BEGIN_DECLS

int poll(struct pollfd*, nfds_t, int);
int ppoll(struct pollfd*, nfds_t, const struct timespec*, const sigset_t*);

__END_DECLS
