/* libc++ looks for mbstate_t under this name. */
#pragma once

typedef struct {
  unsigned char __opaque[sizeof(long)];
} mbstate_t;
