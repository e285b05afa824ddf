const char* shout(void) { return "greeter.shout"; }
