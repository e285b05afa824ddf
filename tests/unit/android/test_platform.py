from orchestrator.android.abi import ABIS
from orchestrator.android.levels import NEWEST_API
from orchestrator.android.platform import device_symbols, public_symbols


def versions(abi, api, library="libc.so"):
    return {symbol.name: symbol.version for symbol in public_symbols(abi, api)[library]}


def test_symbols_and_libraries_appear_at_their_level():
    assert "strtod_l" not in versions("arm64-v8a", 25)
    assert versions("arm64-v8a", 26)["strtod_l"] == "LIBC_O"
    assert "libvulkan.so" in public_symbols("x86", 24).keys() - public_symbols("x86", 23).keys()


def test_a_late_version_is_left_off_until_it_exists():
    assert [versions("armeabi-v7a", api)["__aeabi_memcpy"] for api in (23, 24)] == [None, "LIBC_N"]


def test_private_symbols_are_on_devices_but_not_for_linking():
    assert device_symbols("x86")["SHA1Init"][0].private
    assert "SHA1Init" not in versions("x86", NEWEST_API)


def test_the_audit_reaches_the_tables_last_level():
    symbols = (symbol for abi in ABIS for each in device_symbols(abi).values() for symbol in each)
    assert max(symbol.first_api for symbol in symbols) == NEWEST_API
