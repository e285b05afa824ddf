import shutil
import subprocess
import sys

from orchestrator.android.platform import TABLES_DIR
from tests.support.cli import ROOT, snapshot
from tests.support.libraries import Lib, write_libraries
from tests.support.ndk import real_ndk

STUBS = "toolchains/llvm/prebuilt/linux-x86_64/sysroot/usr/lib/aarch64-linux-android"


def refreshed(ndk, tables):
    tool = ROOT / "tools/refresh_platform_table.py"
    command = [sys.executable, tool, ndk, "--tables", tables]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def lines(tables, name):
    return set((tables / name).read_text().splitlines())


def test_new_symbols_and_libraries_are_added(tmp_path):
    tables = shutil.copytree(TABLES_DIR, tmp_path / "tables")
    write_libraries(tmp_path / STUBS / "36", Lib("libc.so", "malloc@@LIBC novel@@LIBC_36"))
    write_libraries(
        tmp_path / STUBS / "38", Lib("libc.so", "novel@@LIBC_36"), Lib("libnew.so", "first")
    )
    output = refreshed(tmp_path, tables)
    assert lines(tables, "symbols.tsv") ^ lines(TABLES_DIR, "symbols.tsv") == {
        "libc.so\tnovel\tobject\tLIBC_36\t36\t\t\t\t",
        "libnew.so\tfirst\tobject\t\t38\t\t\t\t",
    }
    assert lines(tables, "libraries.tsv") ^ lines(TABLES_DIR, "libraries.tsv") == {"libnew.so\t38"}
    assert "kept libc.so malloc arm64-v8a: 21" in output
    assert "set NEWEST_API" in output


def test_a_real_ndk_removes_nothing_and_a_second_run_changes_nothing(tmp_path):
    ndk = real_ndk()
    tables = shutil.copytree(TABLES_DIR, tmp_path / "tables")
    refreshed(ndk, tables)
    once = snapshot(tables)
    assert len(lines(tables, "symbols.tsv")) >= len(lines(TABLES_DIR, "symbols.tsv"))
    assert "added 0 of" in refreshed(ndk, tables)
    assert snapshot(tables) == once
