"""GraphCodeBERT's input: code tokens, then one position for each node of the data-flow graph."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from creak.api import parse_syntax
from creak_training.studies.defects.dataflow import build_data_flow
from creak_training.util.disk_cache import Array, Arrays


@dataclass(frozen=True)
class GraphInput:
    """The input for one class. Without nodes, it is the ordinary token-only input."""

    ids: Array  # the code, between its two special tokens
    owners: Array  # (nodes, ids): the tokens of each node's identifier
    edges: Array  # (nodes, nodes): the sources of each node's value

    def build_attention_mask(self) -> Array:
        """Code attends to code, special tokens to all, and a node to its tokens and sources."""
        token_count = len(self.ids)
        code_mask = np.ones((token_count, token_count), bool)
        mask = np.block([[code_mask, self.owners.T], [self.owners, self.edges]])
        mask[[0, token_count - 1]] = True
        return mask


def build_graph_input(code: str, tokenizer: Any, code_budget: int, node_budget: int) -> GraphInput:
    """Build the input from the first window of `code` and the first variables in that window."""
    window = tokenizer(
        code, truncation=True, max_length=code_budget + 2, return_offsets_mapping=True
    )
    # The tokenizer counts characters and the parser counts bytes.
    text = code[: max(end for _, end in window["offset_mapping"])]
    byte_offsets = np.cumsum([0, *(len(character.encode()) for character in text)])
    starts, ends = byte_offsets[np.array(window["offset_mapping"]).T]
    end_byte = int(byte_offsets[-1])
    nodes = build_data_flow(parse_syntax(code).root, end_byte)[:node_budget] if node_budget else []
    owners = [(starts < node.byte_range[1]) & (ends > node.byte_range[0]) for node in nodes]
    edges = [[other.byte_range in node.sources for other in nodes] for node in nodes]
    return GraphInput(
        ids=np.array(window["input_ids"], dtype=np.int64),
        owners=np.array(owners, dtype=bool).reshape(len(nodes), len(starts)),
        edges=np.array(edges, dtype=bool).reshape(len(nodes), len(nodes)),
    )


def encode_graph(model: Any, graph: GraphInput) -> Arrays:
    """Return the classification token's vector from a frozen RoBERTa-architecture `model`."""
    with torch.inference_mode():
        tokens = model.embeddings.word_embeddings(torch.as_tensor(graph.ids, device=model.device))
        owners = torch.as_tensor(graph.owners).to(tokens)
        nodes = owners @ tokens / owners.sum(1, keepdim=True).clamp(min=1)
        # RoBERTa's positions start after the padding index; every node has position 0.
        positions = torch.arange(len(tokens)) + model.config.pad_token_id + 1
        positions = torch.cat([positions, positions.new_zeros(len(nodes))]).to(model.device)
        states = model(
            inputs_embeds=torch.cat([tokens, nodes])[None],
            attention_mask=torch.as_tensor(graph.build_attention_mask()).to(model.device)[None],
            position_ids=positions[None],
            token_type_ids=torch.zeros_like(positions)[None],
        ).last_hidden_state
    return {"vector": states[0, 0].cpu().numpy().copy()}
