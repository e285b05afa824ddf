"""Nothing in a .pt2 is run. All that the code in these would do is make a file called `marker`."""

import io
import json
import pickle
import sys
import zipfile
from collections import namedtuple
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn
from torch.export import Dim
from torch.utils._pytree import tree_leaves

from orchestrator.errors import FormatError, InputError, UsageError
from orchestrator.runtimes.tvm.compiler.frontends.torch import importer
from tests.support import in_process
from tests.support.cli import orchestrate
from tests.support.torch_programs import export, normal

pytestmark = pytest.mark.full

CODE = "open('marker', 'w').close()"
GRAPH, SAMPLES = "models/model.json", "data/sample_inputs/model.pt"
WEIGHTS, CONSTANTS = "data/weights/model", "data/constants/model"
Pair = namedtuple("Pair", "a b")
torch.utils._pytree._register_namedtuple(Pair, serialized_type_name="Pair")


class Marking:
    def __reduce__(self):
        return exec, (CODE,)


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight, self.constant = nn.Parameter(normal(4, 2).T), normal(4, seed=1)
        self.register_buffer("kept", normal(4, seed=2))
        self.register_buffer("passing", normal(9, seed=3)[2:6], persistent=False)

    def forward(self, x, mode="plain"):
        with torch.no_grad():
            shift = self.kept * self.passing
        return {"sum": x @ self.weight + self.constant, "rest": (shift, x.flatten())}


def pickled(value):
    torch.save(value, file := io.BytesIO())
    return file.getvalue()


class Contents:
    """Of an archive, to be changed and written again."""

    def __init__(self, file):
        with zipfile.ZipFile(file) as archive:
            self.files = {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}
        self.description, self.root = json.loads(self.files[GRAPH]), "model/"
        self.module = self.description["graph_module"]
        self.graph = self.module["graph"]

    def replace(self, old, new):
        """A string, wherever it stands whole."""
        assert json.dumps(old) in json.dumps(self.description)
        self.description = json.loads(
            json.dumps(self.description).replace(json.dumps(old), json.dumps(new))
        )
        for name in (name for name in self.files if name.endswith("_config.json")):
            self.files[name] = self.files[name].replace(
                *(json.dumps(x).encode() for x in (old, new))
            )

    def store(self, listing, name, data):
        """In place of the first entry."""
        listed = json.loads(self.files[listing])
        next(iter(listed["config"].values())).update(path_name=name, use_pickle=True)
        self.files[listing] = json.dumps(listed).encode()
        self.files[f"{listing.rpartition('/')[0]}/{name}"] = data

    def call(self, target, **arguments):
        inputs = [{"name": name, "arg": value, "kind": 1} for name, value in arguments.items()]
        node = {"target": target, "inputs": inputs, "outputs": [], "metadata": {}, "name": "added"}
        self.graph["nodes"].insert(0, node)

    def pickle_weights(self):
        """As releases before 2.9 do."""
        model = Model()
        self.files[f"{WEIGHTS}.pt"] = pickled(model.state_dict(keep_vars=True))
        self.files[f"{CONSTANTS}.pt"] = pickled(
            {"constant": model.constant, "passing": model.passing}
        )

    def flatten(self):
        """As releases before 2.8 do."""
        self.pickle_weights()
        self.root, version = "", "{major}.{minor}".format(**self.description["schema_version"])
        self.files = {
            "version": version,
            "serialized_state_dict.pt": self.files[f"{WEIGHTS}.pt"],
            "serialized_constants.pt": self.files[f"{CONSTANTS}.pt"],
            "serialized_example_inputs.pt": self.files[SAMPLES],
        }

    def write(self):
        graph = GRAPH if self.root else "serialized_exported_program.json"
        with zipfile.ZipFile("net.pt2", "w") as archive:
            for name, data in (self.files | {graph: json.dumps(self.description)}).items():
                archive.writestr(self.root + name, data)
        return Path("net.pt2")


@pytest.fixture
def contents(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("marking.py").write_text(CODE)
    program = torch.export.export(
        Model(), (normal(3, 2), "plain"), None, dynamic_shapes=[{0: Dim("n")}, None]
    )
    torch.export.save(program, "plain.pt2")
    yield Contents("plain.pt2")
    sys.modules.pop("marking", None)


def assert_right(file, model, *inputs):
    """Both the compiled graph, and what it would be compared with."""
    imported, arrays = importer.load(file, {}), [x.numpy() for x in inputs]
    expected = [x.detach().numpy() for x in tree_leaves(model(*inputs))]
    with in_process.runner(imported.graph) as run:
        for results in (run(arrays), imported.reference(arrays)):
            for ours, theirs in zip(results, expected, strict=True):
                np.testing.assert_allclose(ours, theirs, atol=1e-5, strict=True)
    return imported


def assert_only_pytorch_marks(file):
    assert not Path("marker").exists()
    with suppress(Exception):
        torch.export.load(file).module()(normal(3, 2), "plain")
    assert Path("marker").exists(), "the archive would be harmless anyway"


def weight(contents):
    contents.store(f"{WEIGHTS}_weights_config.json", "weight_9", pickled(Marking()))


def constant(contents):
    contents.store(f"{CONSTANTS}_constants_config.json", "tensor_9", pickled(Marking()))


def opaque_constant(contents):
    contents.store(f"{CONSTANTS}_constants_config.json", "opaque_obj_9", pickle.dumps(Marking(), 2))


def all_weights(contents):
    contents.files[f"{WEIGHTS}.pt"] = pickled({"weight": Marking()})


def old_constants(contents):
    contents.flatten()
    contents.files["serialized_constants.pt"] = pickled({"constant": Marking()})


def size(text):
    def change(contents):
        contents.graph["tensor_values"]["x"]["sizes"][0]["as_expr"]["expr_str"] = text

    return change


def input_name(contents):
    contents.module["signature"]["input_specs"][-1]["constant_input"]["name"] = f"m={CODE}"


OBJECT, TEXT, TARGET = "holds a Python object", "could run as code", "cannot be compiled"
REFUSED = {
    **{f.__name__: (f, OBJECT) for f in (weight, constant, opaque_constant, all_weights)},
    "old_constants": (old_constants, OBJECT),
    "size": (size(CODE), TEXT),
    "text_in_a_size": (size(f'Max(1, "{CODE}")'), TEXT),
    "input_name": (input_name, TEXT),
}


@pytest.mark.parametrize(("change", "problem"), REFUSED.values(), ids=REFUSED)
def test_code_is_refused(contents, change, problem):
    change(contents)
    with pytest.raises((FormatError, InputError), match=problem):
        importer.load(file := contents.write(), {})
    assert_only_pytorch_marks(file)


def samples(contents):
    contents.files[SAMPLES] = pickled(Marking())


def old_samples(contents):
    samples(contents)
    contents.flatten()


def guard(contents):
    contents.description["guards_code"] = [f"{CODE} is None"]


def text_argument(contents):
    contents.replace("plain", f"' + str({CODE}) + '")


def weight_name(contents):
    contents.replace("kept", 'kept"+str(open("marker","w"))+"')


def class_in_the_signature(contents):
    signature = contents.module["module_call_graph"][0]["signature"]
    context = {"default_factory_module": "marking", "default_factory_name": "f", "dict_context": []}
    spec = {"type": "collections.defaultdict", "context": context, "children_spec": []}
    signature["out_spec"] = json.dumps([1, spec])


def comment_in_a_size(contents):
    """Without its line breaks, the comment is the end of a string and then code."""
    text = contents.graph["tensor_values"]["x"]["sizes"][0]["as_expr"]["expr_str"]
    size(text.replace("Symbol(", "Symbol(''\n").replace("', ", f"' #''' + str({CODE})\n, ", 1))(
        contents
    )


@pytest.mark.parametrize(
    ("change", "note"),
    [
        (samples, "example inputs are left unread"),
        (old_samples, "example inputs are left unread"),
        (guard, "which it does not check"),
        (text_argument, "mode is no input"),
        (weight_name, None),
        (class_in_the_signature, None),
        (comment_in_a_size, None),
    ],
)
def test_code_that_the_model_can_do_without_is_ignored(contents, change, note):
    change(contents)
    imported = assert_right(file := contents.write(), Model(), normal(5, 2))
    assert note is None or any(note in each for each in imported.notes)
    assert_only_pytorch_marks(file)


@pytest.mark.parametrize(
    "target",
    [
        "torch.ops.aten.__dict__.clear",
        "torch.ops.aten.sin.op",
        "torch.ops.aten.from_file.default",
        "torch.ops.aten.save.default",
        "torch.ops.mine.sin.default",
        "torch.serialization.load",
        "torch.export.custom_ops._call_custom_autograd_function_in_pre_dispatch",
    ],
)
def test_a_target_must_be_an_operator_that_only_computes(contents, target):
    contents.call(target)
    with pytest.raises(InputError, match=TARGET) as raised:
        importer.load(contents.write(), {})
    assert raised.value.detail == f"{target.removeprefix('torch.ops.')}: 1 in all"


def test_a_keyword_must_be_a_word(contents):
    contents.call("torch.ops.higher_order.cond", **{f"a={CODE}, b": {"as_int": 1}})
    with pytest.raises(FormatError, match=TEXT):
        importer.load(contents.write(), {})


def test_no_command_runs_it(contents):
    samples(contents)
    weight(contents)
    file = contents.write()
    Path("orchestrate.toml").write_text('extends = "tvm-runtime"\nmodels = ["net.pt2"]\n')
    for command in (["plan"], ["build"], ["compile", file]):
        assert OBJECT in orchestrate(*command, "--abi", "host", exits=2).stderr
    orchestrate("inspect", file, exits=2)
    orchestrate("run", file, "--abi", "host", exits=2)
    assert_only_pytorch_marks(file)


def test_a_pytorch_whose_unpickler_is_unsafe_is_refused(contents, monkeypatch):
    monkeypatch.setattr(torch, "__version__", type(torch.__version__)("2.9.1+cpu"))
    with pytest.raises(UsageError, match=r"2\.9\.1\+cpu cannot read net\.pt2 safely"):
        importer.load(contents.write(), {})


def test_a_weight_without_values_is_not_taken_for_zeros(contents):
    contents.files["data/weights/weight_0"] = b""
    with pytest.raises(FormatError) as raised:
        importer.load(contents.write(), {})
    assert "without its values" in raised.value.detail


@pytest.mark.parametrize("layout", [Contents.write, Contents.pickle_weights, Contents.flatten])
def test_an_ordinary_export_loads_in_each_layout(contents, layout):
    layout(contents)
    imported = assert_right(contents.write(), Model(), normal(5, 2))
    assert imported.notes == ["mode is no input: it was exported as 'plain'"]
    np.testing.assert_array_equal(imported.samples["x"], normal(3, 2))


def test_any_names_and_classes_will_do(tmp_path):
    class Odd(nn.Module):
        def __init__(self):
            super().__init__()
            self.parts = nn.ModuleDict({name: nn.Linear(2, 2) for name in ("a-b", "__c", "(1, é)")})
            self.parts["__c"].weight = self.parts["a-b"].weight

        def forward(self, target, metadata, input):
            return Pair(
                [part(target) for part in self.parts.values()], metadata * input.a - input.b
            )

    model, inputs = Odd(), [normal(2, seed=seed) for seed in range(4)]
    program = torch.export.export(model, (*inputs[:2], Pair(*inputs[2:])))
    torch.export.save(program, file := tmp_path / "odd.pt2")
    imported = assert_right(file, lambda x, y, *pair: model(x, y, Pair(*pair)), *inputs)
    assert [each.name for each in imported.inputs] == ["target", "metadata", "input_a", "input_b"]


def test_what_pytorch_wraps_or_works_out_from_sizes_will_do(tmp_path):
    def function(x):
        with torch.autocast("cpu", enabled=False):
            rows = torch.vmap(lambda row: row * row.sum())(x)
        n = x.shape[0]
        return (
            rows,
            x[: n // 2 + 1],
            x * (n**0.5 / n),
            x.new_ones(torch.sym_max(n, 4), int(n * 1.5)),
        )

    assert_right(
        export(tmp_path, function, normal(6, 2), dynamic=[{0: Dim.AUTO}]),
        function,
        normal(6, 2, seed=1),
    )
