"""What the lapack recipe installs, and how a user chooses its routines."""

import pytest

from orchestrator import cache
from orchestrator.audit.rules.lapack_symbols import ROUTINE, indirect_routines
from orchestrator.dist import layout
from orchestrator.errors import OrchestrateError
from orchestrator.formats.static_archive import defined_symbols
from orchestrator.recipe.load import load_recipe
from tests.support.runtime import built


def installed(abi, recipe="lapack", **flags):
    return built(abi, recipe, **flags).root / layout.static(abi)


def routines(prefix):
    return defined_symbols((prefix / "liblapack.a").read_bytes())


def with_extra(folder, names):
    recipe = folder / "orchestrate.toml"
    recipe.write_text(f'extends = "lapack"\ndefines.EXTRA_ROUTINES = {names}\n')
    return str(recipe)


def test_the_default_holds_only_what_is_needed(abi):
    names = routines(installed(abi))
    assert {"zgesv_", "dlaln2_", "dtrmm_"} <= names
    assert not {"dggev_", "dgbmv_", "zhpmv_", "cblas_dgemm", "LAPACKE_dgesv"} & names


def test_advice_knows_what_the_default_holds(abi):
    held = set(filter(ROUTINE.fullmatch, routines(installed(abi))))
    assert held - set(load_recipe("lapack").spec.provides.symbols) == indirect_routines()


def test_nothing_installed_names_a_path_of_the_build(abi):
    files = [file for file in installed(abi).rglob("*") if file.is_file()]
    assert {"liblapack.a", "lapack.h", "blas.h", "LAPACKConfig.cmake"} <= {f.name for f in files}
    assert [file for file in files if bytes(cache.cache_root()) in file.read_bytes()] == []


def test_an_unknown_extra_routine_is_named(abi, tmp_path):
    with pytest.raises(OrchestrateError) as raised:
        installed(abi, with_extra(tmp_path, ["dgesvq"]))
    said = " ".join(raised.value.detail.split())
    assert "dgesvq, which this release lacks. Did you mean dgesv" in said


@pytest.mark.full
def test_extra_routines_come_with_what_they_call(abi, tmp_path):
    names = routines(installed(abi, with_extra(tmp_path, ["DGGEV", "zhpmv_", "ssymm"])))
    assert {"dggev_", "dhgeqz_", "zhpmv_", "ssymm_", "zgesv_"} <= names


@pytest.mark.full
def test_lapacke_wraps_the_routines_that_are_built(abi, tmp_path):
    names = routines(installed(abi, with_extra(tmp_path, ["dgesvd"]), LAPACKE=True))
    assert {"LAPACKE_dgesvd", "LAPACKE_dgesvd_work", "LAPACKE_dlamch"} <= names
    assert not {"LAPACKE_sgesvd", "cblas_dgemm"} & names


@pytest.mark.full
def test_all_routines(abi):
    everything = installed(abi, ALL_ROUTINES=True, CBLAS=True, LAPACKE=True)
    names = routines(everything)
    assert {"LAPACKE_dggev", "cblas_dgbmv"} <= names
    assert routines(installed(abi)) < names
    assert {"dggev_", "dgbmv_", "zhpmv_", "dgegs_", "xerbla_array_"} <= names
    archive = (everything / "liblapack.a").read_bytes()
    assert b"xerbla_array calling xerbla" not in archive
