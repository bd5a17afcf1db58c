"""Tiny checkpoints with random weights, in the file formats of real ones."""

import json
import random

import torch
import transformers
from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer
from tokenizers.processors import BertProcessing

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
NOUNS = ["order", "ledger", "socket", "buffer", "queue", "parser", "widget", "matrix"]
_SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}


def build_method(statement_count, seed=0):
    """Return a masked, collapsed method with about fifteen tokens per statement."""
    choose = random.Random(seed).choice
    body = " ".join(
        f"if ({choose(NOUNS)} > {choose(range(99))}) {{ {choose(NOUNS)}.add({choose(NOUNS)}); }}"
        for _ in range(statement_count)
    )
    return f"public void {choose(NOUNS)}() {{ {body} }}"


def save_checkpoint(architecture, directory, seed=0):
    """Save `bert` in the current format, and `roberta` and `t5` in CodeBERT's and CodeT5's."""
    directory.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(seed)
    corpus = [build_method(20, seed) for seed in range(5)]
    if architecture == "bert":
        word_piece = BertWordPieceTokenizer()
        word_piece.train_from_iterator(corpus, vocab_size=200, show_progress=False)
        word_piece.enable_truncation(16)  # as in MiniLM's tokenizer
        tokenizer = transformers.BertTokenizerFast(tokenizer_object=word_piece._tokenizer)
        tokenizer.backend_tokenizer.post_processor = BertProcessing(
            ("[SEP]", tokenizer.sep_token_id), ("[CLS]", tokenizer.cls_token_id)
        )
        tokenizer.save_pretrained(directory)
        config = transformers.BertConfig(
            vocab_size=len(tokenizer), intermediate_size=64, max_position_embeddings=64, **_SIZES
        )
        transformers.BertModel(config).save_pretrained(directory)
        return directory
    byte_pair = ByteLevelBPETokenizer()
    special_tokens = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    byte_pair.train_from_iterator(
        corpus, vocab_size=350, special_tokens=special_tokens, show_progress=False
    )
    byte_pair.save_model(str(directory))
    vocabulary_size = byte_pair.get_vocab_size()
    if architecture == "roberta":
        config = transformers.RobertaConfig(
            vocab_size=vocabulary_size, intermediate_size=64, max_position_embeddings=66, **_SIZES
        )
        model = transformers.RobertaModel(config)
    else:
        config = transformers.T5Config(
            vocab_size=vocabulary_size, d_model=32, d_kv=16, d_ff=64, num_layers=2, num_heads=2
        )
        model = transformers.T5ForConditionalGeneration(config)
        settings = {"tokenizer_class": "RobertaTokenizer"}
        (directory / "tokenizer_config.json").write_text(json.dumps(settings))
    config.save_pretrained(directory)
    torch.save(model.state_dict(), directory / "pytorch_model.bin")
    return directory
