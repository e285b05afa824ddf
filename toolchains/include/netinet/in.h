#pragma once

#include <endian.h>
#include <linux/in.h>
#include <linux/in6.h>
#include <sys/socket.h>

#define INET_ADDRSTRLEN 16
#define INET6_ADDRSTRLEN 46

typedef uint16_t in_port_t;
typedef uint32_t in_addr_t;

__BEGIN_DECLS

#if __ANDROID_API__ >= 24
extern const struct in6_addr in6addr_any, in6addr_loopback;
#else
static const struct in6_addr in6addr_any = {{{0}}};
static const struct in6_addr in6addr_loopback = {
    {{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}}};
#endif

__END_DECLS
