package org.example.my_app;

class Bridge {
  static final long WIDE = 1L << 40;
  double field = 0.5;

  static native void start();

  native int add(int left, int right);

  native int add(String[] words);

  native void größe();

  int ordinary() {
    return 1;
  }
}
