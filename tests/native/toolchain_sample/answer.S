  .data
  .globl assembled_answer
  .hidden assembled_answer
  .balign 4
assembled_answer:
  .long __ANDROID_MIN_SDK_VERSION__
