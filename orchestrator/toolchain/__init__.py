"""NDK discovery, the embedded toolchain and the host compiler."""
