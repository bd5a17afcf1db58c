"""Whether GraphCodeBERT's data-flow input helps a frozen encoder."""

from functools import partial

import numpy as np
import pandas as pd
from tqdm import tqdm

from creak_training.studies.defects import paper
from creak_training.studies.defects.classifiers import LINEAR
from creak_training.studies.defects.context import COLLAPSED, Context
from creak_training.studies.defects.experiment import ModelId

CODE_BUDGET, NODE_BUDGET = 382, 128
_BUDGETS = {
    f"{CODE_BUDGET + NODE_BUDGET} tokens": (CODE_BUDGET + NODE_BUDGET, 0),
    f"{CODE_BUDGET} tokens": (CODE_BUDGET, 0),
    f"{CODE_BUDGET} tokens + {NODE_BUDGET} nodes": (CODE_BUDGET, NODE_BUDGET),
}


def report_data_flow(context: Context) -> None:
    # Imported on use, since it loads torch.
    from creak_training.studies.defects.graph_input import build_graph_input, encode_graph

    report, experiment = context.report, context.experiment
    report.add_heading("Sensitivity: data-flow input")
    encoders = [encoder for encoder in context.encoders if encoder.label == paper.GRAPHCODEBERT]
    checkpoints = [encoder for encoder in context.encoders if encoder.is_checkpoint]
    texts = np.array(context.get_texts(COLLAPSED), dtype=object)[experiment.used_mask]
    text_indices, unique_texts = pd.factorize(texts)
    models, pairs, rows = [], [], []
    for encoder in encoders or checkpoints:
        checkpoint, weights_key = encoder.load_checkpoint()
        if checkpoint.model.config.model_type != "roberta":
            continue
        network = checkpoint.model.to(experiment.compute.device)
        for condition, (code_budget, node_budget) in _BUDGETS.items():
            budgets = min(code_budget, checkpoint.get_token_budget()), node_budget
            models.append(ModelId("data flow", encoder.label, condition))
            vectors, sizes = [], []
            for code in tqdm(unique_texts, str(models[-1]), disable=None):
                graph = build_graph_input(code, checkpoint.tokenizer, *budgets)
                key = ("graph", weights_key, graph.ids, graph.owners, graph.edges)
                compute_vector = partial(encode_graph, network, graph)
                vectors.append(experiment.cache.get_or_compute(key, compute_vector)["vector"])
                sizes.append((len(graph.ids) - 2, len(graph.edges)))
            features = np.zeros((len(experiment.used_mask), len(vectors[0])), np.float32)
            features[experiment.used_mask] = np.array(vectors)[text_indices]
            experiment.fit_model(models[-1], LINEAR, features)
        full, matched, with_graph = models[-3:]
        pairs += [(matched, full), (with_graph, matched)]
        token_counts, node_counts = np.array(sizes)[text_indices].T
        flags = node_counts > 0, token_counts == CODE_BUDGET, node_counts == NODE_BUDGET
        rows.append((encoder.label, *(100 * np.mean(flags, axis=1))))
    if not models:
        report.add_paragraph("Not run: it needs a checkpoint with RoBERTa's architecture.")
        return
    report.add_paragraph(
        "All three conditions run in torch, on collapsed text, pooled at the classification token. "
        "The graph holds the variables of the first window. Only GraphCodeBERT was pre-trained "
        "on this input: with another checkpoint, the figures say nothing about data flow."
    )
    caption = "Classes, in %. The paper has 94.1, 44.1 and 32.8, with the graph of the whole class."
    columns = ["encoder", "with a graph", "tokens fill their budget", "nodes fill theirs"]
    report.add_table("data_flow_inputs", caption, pd.DataFrame(rows, columns=columns), digits=1)
    context.report_mean_mcc("data_flow", "Mean test MCC.", models)
    context.report_comparisons("data_flow_tests", pairs)
