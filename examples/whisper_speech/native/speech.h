#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// `samples` are what AudioRecord gives: one channel, at 16 kHz. The caller frees the UTF-8 text.
// Returns NULL if it fails.
char* speech_to_text(const char* model_file, const short* samples, int count);

#ifdef __cplusplus
}
#endif
