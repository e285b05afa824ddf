import pytest

from orchestrator.errors import FormatError
from orchestrator.formats import class_file, dex
from tests.support.apps import sample

READERS = [(dex, "classes.dex"), (class_file, "Bridge.class")]


@pytest.mark.parametrize(("reader", "name"), READERS)
def test_native_methods_get_the_names_that_javac_h_gives(reader, name):
    methods = reader.native_methods(sample(name))
    assert sorted(m.long_symbol if m.name == "add" else m.short_symbol for m in methods) == [
        "Java_org_example_my_1app_Bridge_add__II",
        "Java_org_example_my_1app_Bridge_add___3Ljava_lang_String_2",
        "Java_org_example_my_1app_Bridge_gr_000f6_000dfe",
        "Java_org_example_my_1app_Bridge_start",
    ]


@pytest.mark.parametrize(("reader", "name"), READERS)
def test_half_a_file_is_refused(reader, name):
    data = sample(name)
    with pytest.raises(FormatError, match="truncated"):
        reader.native_methods(data[: len(data) // 2])
