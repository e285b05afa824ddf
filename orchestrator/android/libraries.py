"""Libraries that apps name in DT_NEEDED although the NDK has no stub for them."""

import re

PUBLIC_WITHOUT_STUB = frozenset(
    {
        "libRS.so",
        "libclang_rt.hwasan-aarch64-android.so",
        "libicui18n.so",
        "libicuuc.so",
        "libwebviewchromium_plat_support.so",
    }
)

PRIVATE_BUT_TOLERATED = frozenset(
    f"lib{name}.so"
    for name in (
        *("android_runtime", "binder", "crypto", "cutils", "expat", "gui", "media"),
        *("nativehelper", "sqlite", "ssl", "stagefright", "ui", "utils"),
    )
)
"""An app that targets less than API 24 may still load these."""

PRIVATE = PRIVATE_BUT_TOLERATED | {
    "ld-android.so",
    *(
        f"lib{name}.so"
        for name in (
            *("art", "audioclient", "backtrace", "base", "c++", "camera_client", "dvm"),
            *("hardware", "hardware_legacy", "hidlbase", "hwui", "ion", "selinux", "skia"),
            *("stagefright_foundation", "stlport", "unwindstack", "vndksupport"),
        )
    ),
}

VENDOR = frozenset(
    f"lib{name}.so"
    for name in (
        *("OpenCL", "OpenCL-car", "OpenCL-pixel", "GLES_mali", "PVROCL", "mali"),
        *("adsprpc", "cdsprpc", "mdsprpc", "sdsprpc", "fastcvopt", "edgetpu_util"),
        *("apuwareutils.mtk", "neuron_adapter_mgvi", "neuronusdk_adapter.mtk"),
    )
)
"""Drivers that some makers let apps load."""

DESKTOP = re.compile(
    r"ld-(linux|musl).*|libc\.musl.*|lib(c|m|stdc\+\+)\.so\.6|lib(dl\.so\.2|pthread\.so\.0|rt\.so\.1)"
)
"""The C and C++ libraries of Linux distributions."""
