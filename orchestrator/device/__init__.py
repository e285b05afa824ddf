"""Running the runner on a phone (adb), under qemu-user, or on the host."""
