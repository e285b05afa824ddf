const char* greet(void) { return "hello from " __FILE__ " on " __DATE__; }
