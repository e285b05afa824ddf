import pytest

from tests.support.apps import audit_libraries, brief, findings_of, write_aar
from tests.support.libraries import Lib

USER = Lib("libuser.so", imports="old new", needs=("libshared.so",))
OLD, NEW = Lib("libshared.so", "old"), Lib("libshared.so", "old new")


@pytest.mark.parametrize(("order", "severity"), [((0, 1), "error"), ((1, 0), "warning")])
def test_the_copy_that_satisfies_everybody_is_named(tmp_path, order, severity):
    aars = write_aar(tmp_path / "old.aar", OLD), write_aar(tmp_path / "new.aar", NEW, USER)
    (finding,) = findings_of(*(aars[index] for index in order))
    assert (finding.severity, finding.code) == (severity, "duplicate-library")
    assert "old.aar lacks new for libuser.so" in finding.message
    assert "new.aar satisfies every user" in finding.message


def test_copies_are_compared_by_version_too(tmp_path):
    first, second = Lib("libort.so", "run@@V1"), Lib("libort.so", "run@@V2")
    findings = findings_of(
        write_aar(tmp_path / "a.aar", first, Lib("liba.so", imports="run", needs=(first,))),
        write_aar(tmp_path / "b.aar", second, Lib("libb.so", imports="run", needs=(second,))),
    )
    assert brief(findings)[0] == "error duplicate-library libort.so"
    assert "none satisfies every user" in findings[0].message


def test_identical_copies_are_a_note(tmp_path):
    findings = findings_of(write_aar(tmp_path / "a.aar", OLD), write_aar(tmp_path / "b.aar", OLD))
    assert brief(findings) == ["note duplicate-library libshared.so"]


def test_two_files_with_one_soname(tmp_path):
    findings = audit_libraries(tmp_path, USER, NEW, Lib("libtwin.so", soname="libshared.so"))
    assert brief(findings) == ["warning duplicate-soname libtwin.so"]


def test_a_packaged_system_library_loses(tmp_path):
    user = Lib("liba.so", imports="only_in_mine", needs=("libz.so",))
    findings = audit_libraries(tmp_path, user, Lib("libz.so", "only_in_mine"))
    assert brief(findings) == [
        "error unresolved-symbol liba.so",
        "warning shadowed-library libz.so",
    ]
    assert "the system's libz.so" in findings[0].message


def test_a_static_openmp_runtime_beside_a_shared_one(tmp_path):
    static = Lib(
        "liba.so", imports="getenv", needs=("libc.so",), assembly='.asciz "KMP_DUPLICATE_LIB_OK"\n'
    )
    assert audit_libraries(tmp_path, static) == []
    (finding,) = audit_libraries(tmp_path, Lib("libomp.so", "__kmpc_fork_call"))
    assert finding.code == "duplicate-openmp"
    assert "libomp.so and liba.so" in finding.message
