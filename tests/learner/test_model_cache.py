"""Fetching and preparing a model. A tiny BERT on a local stand-in for the hub keeps this quick."""

import json
import os
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from scipy.special import erf, softmax

from altext.arrays import unit_rows
from altext.errors import AltextError
from altext.text import transformer
from altext.text.close import CloseReader
from altext.text.model import load_text_model

WIDTH, HEADS = 16, 2
LOAD = """
import sys
from altext.errors import AltextError
from altext.text.model import load_text_model
try:
    load_text_model(sys.argv[1], progress=lambda step, done, total: done == total and print(step))
except AltextError as error:
    sys.exit(f"refused: {error}")
"""


@pytest.fixture(scope="module")
def tiny(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    tokenizer = json.loads((model.folder / "tokenizer.json").read_bytes())
    tokenizer["model"]["vocab"] = {token: n for token, n in tokenizer["model"]["vocab"].items() if n < 2500}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    (folder / "config.json").write_text(
        json.dumps(config | {"num_hidden_layers": 1, "num_attention_heads": HEADS})
    )
    shapes = {"word": 2500, "position": 512, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (rows, WIDTH) for name, rows in shapes.items()}
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        shapes |= {f"{name}.LayerNorm.weight": (WIDTH,), f"{name}.LayerNorm.bias": (WIDTH,)}
    attention = [
        "attention.self.query",
        "attention.self.key",
        "attention.self.value",
        "attention.output.dense",
    ]
    for name in [*attention, "intermediate.dense", "output.dense"]:
        shapes |= {f"encoder.layer.0.{name}.weight": (WIDTH, WIDTH), f"encoder.layer.0.{name}.bias": (WIDTH,)}
    rng = np.random.default_rng(0)
    weights = {name: rng.normal(0, 0.5, shape).astype("f4") for name, shape in shapes.items()}
    save_file(weights, folder / "model.safetensors")
    return folder


@pytest.fixture(autouse=True)
def cache(model, tmp_path, monkeypatch):
    monkeypatch.setenv("ALTEXT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def hub(tiny):
    class Files(BaseHTTPRequestHandler):
        def do_HEAD(self):
            file = tiny / self.path.rpartition("/")[2]
            content = file.read_bytes() if file.is_file() else b""
            self.send_response(200 if content else 404)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("ETag", f'"{file.name.encode().hex()}"')
            self.send_header("X-Repo-Commit", "a" * 40)
            self.end_headers()
            return content

        def do_GET(self):
            content = self.do_HEAD()
            self.wfile.write(content[:1000] if server.cut and self.path.endswith("tensors") else content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        server.cut = False
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def start_loading(hub, tmp_path):
    env = os.environ | {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(tmp_path / "hub"),
    }
    command = [sys.executable, "-c", LOAD, "someone/tiny"]
    return subprocess.Popen(command, env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def entries(cache):
    return [path for path in cache.iterdir() if path.is_dir()]


def test_processes_that_start_together_prepare_the_model_once(hub, tmp_path, cache):
    processes = [start_loading(hub, tmp_path) for _ in range(3)]
    output = "".join(process.communicate()[0] for process in processes)
    assert [process.returncode for process in processes] == [0, 0, 0], output
    assert output.count("Preparing") == 1
    assert "Downloading model.safetensors" in output
    assert len(entries(cache)) == 1


def test_a_cut_download_leaves_nothing_and_the_next_try_works(hub, tmp_path, cache):
    hub.cut = True
    assert (
        "refused: The text model 'someone/tiny' is not cached"
        in start_loading(hub, tmp_path).communicate()[0]
    )
    assert entries(cache) == []
    hub.cut = False
    assert "Preparing" in start_loading(hub, tmp_path).communicate()[0]
    assert len(entries(cache)) == 1


def test_with_no_network_only_a_cached_model_loads(hub, tmp_path, cache):
    start_loading(hub, tmp_path).communicate()
    hub.shutdown()
    hub.server_close()
    cached = start_loading(hub, tmp_path)
    assert (cached.communicate()[0], cached.returncode) == ("", 0)
    shutil.rmtree(cache)
    shutil.rmtree(tmp_path / "hub")
    output = start_loading(hub, tmp_path).communicate()[0]
    assert "Connect to huggingface.co" in output
    assert "--model" in output


def bert(weights, ids):
    """The textbook forward pass of a one-layer BERT."""

    def linear(name, x):
        return x @ weights[f"encoder.layer.0.{name}.weight"].T + weights[f"encoder.layer.0.{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    word, position, kind = (
        weights[f"embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type")
    )
    x = norm("embeddings", word[ids] + position[: len(ids)] + kind[0])
    query, key, value = (
        linear(f"attention.self.{part}", x).reshape(len(ids), HEADS, -1).swapaxes(0, 1)
        for part in ("query", "key", "value")
    )
    mixed = softmax(query @ key.swapaxes(1, 2) / (WIDTH / HEADS) ** 0.5, axis=-1) @ value
    x = x + linear("attention.output.dense", mixed.swapaxes(0, 1).reshape(len(ids), -1))
    x = norm("encoder.layer.0.attention.output", x)
    inner = linear("intermediate.dense", x)
    return norm("encoder.layer.0.output", x + linear("output.dense", inner * (1 + erf(inner / 2**0.5)) / 2))


def test_the_converted_encoder_computes_bert(tiny, monkeypatch):
    # Without VNNI, a processor's int8 sums saturate on random weights like these.
    monkeypatch.setattr(transformer, "COMPUTE_TYPE", "float32")
    rng = np.random.default_rng(1)
    sequences = [rng.integers(2500, size=length).tolist() for length in (30, 3, 28, 29, 200)]
    weights = load_file(tiny / "model.safetensors")
    expected = [bert(weights, ids).mean(axis=0) for ids in sequences]
    assert np.allclose(
        load_text_model(str(tiny), threads=2).transformer.embed(sequences), expected, atol=0.02
    )


def test_int8_keeps_what_sets_the_real_models_vectors_apart(model, imdb, monkeypatch):
    texts = [row.text for row in imdb[:12]]
    quick = CloseReader(model, None).read(texts)
    monkeypatch.setattr(transformer, "COMPUTE_TYPE", "float32")
    exact = CloseReader(replace(model), None).read(texts)
    assert not np.array_equal(quick, exact)
    quick, exact = (unit_rows(each - each.mean(axis=0)) for each in (quick, exact))
    assert (quick * exact).sum(axis=1).mean() > 0.97


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("config.json", '{"model_type": "gpt2"}', "has type 'gpt2'"),
        ("config.json", "not json", "damaged or incomplete"),
        ("model.safetensors", "cut short", "damaged or incomplete"),
        ("tokenizer.json", "{}", "damaged or incomplete"),
        ("tokenizer.json", None, "has no tokenizer.json"),
    ],
)
def test_an_unusable_model_is_refused_with_the_cause(tiny, tmp_path, cache, file, content, message):
    folder = shutil.copytree(tiny, tmp_path / "model")
    (folder / file).write_text(content) if content else (folder / file).unlink()
    with pytest.raises(AltextError, match=message):
        load_text_model(str(folder))
    assert entries(cache) == []
