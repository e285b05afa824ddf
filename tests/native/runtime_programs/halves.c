// halves widen|narrow IN OUT: convert a file of numbers with the runtime's half-precision helpers.
#include <stdint.h>
#include <stdio.h>

float __gnu_h2f_ieee(uint16_t);
uint16_t __gnu_f2h_ieee(float);

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  FILE *in = fopen(argv[2], "rb"), *out = fopen(argv[3], "wb");
  uint16_t half;
  float single;
  if (*argv[1] == 'w') {
    while (fread(&half, sizeof half, 1, in)) {
      single = __gnu_h2f_ieee(half);
      fwrite(&single, sizeof single, 1, out);
    }
  } else {
    while (fread(&single, sizeof single, 1, in)) {
      half = __gnu_f2h_ieee(single);
      fwrite(&half, sizeof half, 1, out);
    }
  }
  return fclose(out);
}
