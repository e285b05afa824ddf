#pragma once

#include <sys/types.h>

#define DT_UNKNOWN 0
#define DT_FIFO 1
#define DT_CHR 2
#define DT_DIR 4
#define DT_BLK 6
#define DT_REG 8
#define DT_LNK 10
#define DT_SOCK 12

typedef struct DIR DIR;

struct dirent {
  uint64_t d_ino;
  off64_t d_off;
  unsigned short d_reclen;
  unsigned char d_type;
  char d_name[256];
};

__BEGIN_DECLS

DIR* opendir(const char*);
DIR* fdopendir(int);
struct dirent* readdir(DIR*);
void rewinddir(DIR*);
int closedir(DIR*);
int dirfd(DIR*);
int alphasort(const struct dirent**, const struct dirent**);
int scandir(const char*, struct dirent***, int (*)(const struct dirent*),
            int (*)(const struct dirent**, const struct dirent**));

__END_DECLS
