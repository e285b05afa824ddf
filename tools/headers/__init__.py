"""Proof that the embedded toolchain's C headers state the same ABI as an NDK's."""
