// open_weights [REFERENCE FILE]...: opens weights files that hold no tensor.
#include "calls.h"

int main(int argc, char** argv) {
  const Any table = call(global("ffi.Shape"), NULL, 0);
  for (int i = 1; i < argc; i += 2) {
    GLOBAL("tvm.contrib.weights.open", TEXT(argv[i]), table, TEXT(argv[i + 1]), INT(0), INT(-1));
  }
  printf("opened %d\n", argc / 2);
  return 0;
}
