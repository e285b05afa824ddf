#include "speech.h"

#include <jni.h>
#include <stdlib.h>
#include <string.h>
#include <whisper.h>

static char* joined_segments(struct whisper_context* model) {
  const int count = whisper_full_n_segments(model);
  size_t size = 1;
  for (int i = 0; i < count; ++i) size += strlen(whisper_full_get_segment_text(model, i));
  char* text = calloc(size, 1);
  for (int i = 0; text && i < count; ++i) strcat(text, whisper_full_get_segment_text(model, i));
  return text;
}

char* speech_to_text(const char* model_file, const short* samples, int count) {
  struct whisper_context* model =
      whisper_init_from_file_with_params(model_file, whisper_context_default_params());
  float* sound = calloc(count, sizeof(float));
  char* text = NULL;
  if (model && sound) {
    for (int i = 0; i < count; ++i) sound[i] = samples[i] / 32768.0f;
    struct whisper_full_params settings = whisper_full_default_params(WHISPER_SAMPLING_GREEDY);
    if (whisper_full(model, settings, sound, count) == 0) text = joined_segments(model);
  }
  free(sound);
  whisper_free(model);
  return text;
}

// Text crosses as bytes, since JNI's own strings are not quite UTF-8. `file` ends in a zero.
JNIEXPORT jbyteArray JNICALL Java_Speech_toText(JNIEnv* env, jclass type, jbyteArray file,
                                                jshortArray sound) {
  jbyte* path = (*env)->GetByteArrayElements(env, file, NULL);
  if (path == NULL) return NULL;
  char* text = NULL;
  jshort* samples = (*env)->GetShortArrayElements(env, sound, NULL);
  if (samples) {
    text = speech_to_text((const char*)path, samples, (*env)->GetArrayLength(env, sound));
    (*env)->ReleaseShortArrayElements(env, sound, samples, JNI_ABORT);
  }
  (*env)->ReleaseByteArrayElements(env, file, path, JNI_ABORT);
  jbyteArray bytes = text ? (*env)->NewByteArray(env, strlen(text)) : NULL;
  if (bytes) (*env)->SetByteArrayRegion(env, bytes, 0, strlen(text), (const jbyte*)text);
  free(text);
  return bytes;
}
