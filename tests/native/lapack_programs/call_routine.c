// call_routine NAME FILE...: passes each file's bytes by pointer, and writes them back afterwards.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { kMaxArguments = 16 };
#define FOUR void*, void*, void*, void*
typedef void Routine(FOUR, FOUR, FOUR, FOUR);

int main(int argc, char** argv) {
  Routine* routine = (Routine*)dlsym(dlopen(NULL, RTLD_NOW), argv[1]);
  const int count = argc - 2;
  if (routine == NULL || count > kMaxArguments) return 2;
  void* p[kMaxArguments] = {0};
  FILE* files[kMaxArguments];
  size_t sizes[kMaxArguments];
  for (int i = 0; i < count; ++i) {
    files[i] = fopen(argv[i + 2], "r+b");
    if (files[i] == NULL || fseek(files[i], 0, SEEK_END) != 0) return 2;
    p[i] = malloc(sizes[i] = ftell(files[i]));
    rewind(files[i]);
    if (fread(p[i], sizes[i], 1, files[i]) != 1) return 2;
  }
  routine(p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7], p[8], p[9], p[10], p[11], p[12], p[13],
          p[14], p[15]);
  for (int i = 0; i < count; ++i) {
    rewind(files[i]);
    if (fwrite(p[i], sizes[i], 1, files[i]) != 1 || fclose(files[i]) != 0) return 2;
  }
  return 0;
}
