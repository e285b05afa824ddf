// transcribe MODEL SOUND: prints the words in the first 30 seconds of a file of 16-bit samples.
#include <stdio.h>
#include <stdlib.h>

#include "speech.h"

enum { kMostSamples = 30 * 16000 };

int main(int count, char** arguments) {
  static short samples[kMostSamples];
  FILE* sound = count == 3 ? fopen(arguments[2], "rb") : NULL;
  if (sound == NULL) return 2;
  const int length = fread(samples, sizeof(short), kMostSamples, sound);
  fclose(sound);
  char* text = speech_to_text(arguments[1], samples, length);
  if (text == NULL) return 1;
  puts(text);
  free(text);
  return 0;
}
