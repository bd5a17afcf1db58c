"""The fast paths of a check produce the same results as the reference implementations."""

import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from creak.api import Detail, Settings, collapse_whitespace, mask_source
from creak.engine.analyzer import analyze_source
from creak.inference.bundle import open_bundle
from creak.inference.models import load_models
from tests.java import read_jdk_files


@pytest.fixture(scope="module")
def models():
    return load_models(open_bundle(), False)


@pytest.fixture(scope="module")
def reference_encoder():
    tokenizer = tokenizers.Tokenizer.from_file(str(open_bundle().tokenizer_path))
    tokenizer.encode_special_tokens = True
    return lambda code: tokenizer.encode(collapse_whitespace(code), add_special_tokens=False).ids


def test_tokens_match_the_reference_on_jdk_sources(models, reference_encoder):
    for text in read_jdk_files("java.base/", step=60).values():
        masked = mask_source(text).text
        assert models.tokenizer.encode(masked).tolist() == reference_encoder(masked)


@given(st.lists(st.sampled_from([*"aZ09_$ \n\t'\"(.<>é中😀", "'s", "'ll", "<s>", "<pad>", "List"])))
def test_tokens_match_the_reference_on_arbitrary_text(models, reference_encoder, parts):
    text = "".join(parts)
    assert models.tokenizer.encode(text).tolist() == reference_encoder(text.encode())


def test_omitting_trivial_methods_does_not_change_the_summary(models):
    def summarize_source(name, text, detail):
        result = analyze_source(
            name, text, settings=Settings(), models=models, history=None, detail=detail
        ).to_result(Detail.SUMMARY)
        findings = [
            replace(finding, unit_index=0, related_locations=()) for finding in result.findings
        ]
        return replace(result, findings=findings)

    for name, text in read_jdk_files("java.base/", step=25).items():
        assert summarize_source(name, text, Detail.SUMMARY) == summarize_source(name, text, None)
