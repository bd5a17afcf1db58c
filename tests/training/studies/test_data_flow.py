import re

import numpy as np
import pytest
import torch

from creak.api import parse_syntax
from creak_training.encoders.checkpoints import load_checkpoint
from creak_training.studies.defects.dataflow import build_data_flow
from creak_training.studies.defects.graph_input import build_graph_input, encode_graph


def list_edges(body):
    """Return edges such as `x2<y1`: the second `x` takes its value from the first `y`."""
    code = f"class C {{ void m() {{ {body} }} }}"

    def format_occurrence(byte_range):
        identifier = code[slice(*byte_range)]
        return identifier + str(len(re.findall(rf"\b{identifier}\b", code[: byte_range[1]])))

    graph = build_data_flow(parse_syntax(code).root, len(code))
    return {
        f"{format_occurrence(node.byte_range)}<{format_occurrence(source)}"
        for node in graph
        for source in node.sources
    }


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("int x = a + b; use(x);", "x1<a1 x1<b1 x2<x1"),
        ("int x = 0; x = 1; use(x);", "x3<x2"),
        ("int x = 0; x += y;", "x2<x1 x2<y1"),
        ("int x = 0; if (c) x = 1; use(x);", "x3<x1 x3<x2"),
        ("int x = 0; if (c) x = 1; else x = 2; use(x);", "x4<x2 x4<x3"),
        ("for (int i = 0; i < 9; i++) {}", "i2<i1 i2<i3 i3<i1"),
        ("int x = 0; do { x = 1; } while (c); use(x);", "x3<x2"),
        ("for (int x : xs) use(x);", "x1<xs1 x2<x1"),
        ("int x = 0; switch (c) { case 1: x = 1; } use(x);", "x3<x1 x3<x2"),
        ("int[] a = null; a[0] = y;", "a2<a1 a2<y1"),
        ("int x = 0; } void n(int y) { use(x, y);", "y2<y1"),
    ],
)
def test_edges_follow_reaching_definitions(body, expected):
    assert list_edges(body) == set(expected.split())


def test_deep_expressions_and_nested_loops_terminate():
    assert len(list_edges("int x = " + "1 + " * 5000 + "y;")) == 1
    assert "x2<x1" in list_edges("int x = 0; " + "while (true) " * 60 + "x++;")


@pytest.fixture(scope="module")
def checkpoint(roberta):
    return load_checkpoint(str(roberta))


CODE = "class É { int order; int ledger = order; }"


def test_nodes_attend_only_to_their_tokens_and_sources(checkpoint):
    graph = build_graph_input(CODE, checkpoint.tokenizer, 60, 128)
    identifiers = [
        checkpoint.tokenizer.decode(graph.ids[token_mask]).strip() for token_mask in graph.owners
    ]
    assert identifiers == ["order", "ledger", "order"]
    mask, token_count = graph.build_attention_mask(), len(graph.ids)
    assert mask[:token_count, :token_count].all() and mask[[0, token_count - 1]].all()
    assert np.argwhere(mask[token_count:, token_count:]).tolist() == [[1, 2], [2, 0]]
    assert (mask[token_count:, :token_count] == graph.owners).all()
    assert (mask[1 : token_count - 1, token_count:] == graph.owners.T[1:-1]).all()


def test_tokens_and_nodes_stay_within_budgets(checkpoint):
    code = "class C { " + "int order = ledger; " * 200 + "}"
    graph = build_graph_input(code, checkpoint.tokenizer, 40, 128)
    assert len(graph.ids) == 42
    assert graph.owners.any(axis=1).all()
    assert build_graph_input(code, checkpoint.tokenizer, 40, 3).edges.shape == (3, 3)


def test_vector_matches_plain_model_only_without_nodes(checkpoint):
    plain = build_graph_input(CODE, checkpoint.tokenizer, 60, 0)
    expected = checkpoint.model(torch.as_tensor(plain.ids)[None]).last_hidden_state[0, 0].detach()
    assert encode_graph(checkpoint.model, plain)["vector"] == pytest.approx(
        expected.numpy(), abs=1e-6
    )
    with_graph = encode_graph(
        checkpoint.model, build_graph_input(CODE, checkpoint.tokenizer, 60, 128)
    )
    assert np.abs(with_graph["vector"] - expected.numpy()).max() > 1e-4
