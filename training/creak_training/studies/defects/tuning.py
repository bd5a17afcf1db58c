"""Fine-tune an encoder and a classification head on the first window of each class."""

import copy
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from creak_training.encoders.checkpoints import Checkpoint
from creak_training.studies.defects.cost import read_clock
from creak_training.studies.defects.results import select_threshold
from creak_training.util.disk_cache import Array, Arrays

SEEDS = (42, 123, 456)
EPOCH_COUNT = 5
PATIENCE = 2
BATCH_SIZE = 8


class _Classifier(torch.nn.Module):
    """An encoder, with the same pooling as when frozen, and a two-class head."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.encoder = copy.deepcopy(checkpoint.model)
        self.mean_pooling = checkpoint.pooling == "mean"
        hidden_size = checkpoint.model.config.hidden_size
        self.head = torch.nn.Sequential(torch.nn.Dropout(0.1), torch.nn.Linear(hidden_size, 2))

    def forward(self, windows: Sequence[Array]) -> torch.Tensor:
        device = next(self.parameters()).device
        rows = [torch.as_tensor(window, dtype=torch.long) for window in windows]
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True).to(device)
        lengths = torch.tensor([len(row) for row in rows], device=device)[:, None]
        mask = torch.arange(ids.shape[1], device=device) < lengths
        states = self.encoder(input_ids=ids, attention_mask=mask.long()).last_hidden_state
        pooled = (states * mask[..., None]).sum(1) / lengths if self.mean_pooling else states[:, 0]
        logits: torch.Tensor = self.head(pooled)
        return logits


def fine_tune(
    checkpoint: Checkpoint,
    windows: Sequence[Sequence[Array]],
    train_labels: Array,
    validation_labels: Array,
    seed: int,
    device: str,
) -> Arrays:
    """Return the validation and test probabilities of the epoch with the best validation MCC.

    `windows` holds the training, validation and test inputs, including special tokens.
    """
    train, validation, test = windows
    start_time = read_clock(device)
    torch.manual_seed(seed)
    model = _Classifier(checkpoint).to(device)
    # On a CPU, batching only adds padding, so accumulate gradients one row at a time.
    micro_batch_size = 1 if device == "cpu" else BATCH_SIZE
    targets = torch.as_tensor(train_labels.astype(np.int64), device=device)
    weights = torch.tensor([1.0, float((targets == 0).sum() / targets.sum())], device=device)
    optimizer = torch.optim.AdamW(model.parameters(), lr=2e-5, weight_decay=0.01)
    step_count = EPOCH_COUNT * -(-len(train) // BATCH_SIZE)
    scheduler = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, total_iters=step_count)

    def predict_probabilities(inputs: Sequence[Array]) -> Array:
        model.eval()
        with torch.inference_mode():
            starts = range(0, len(inputs), micro_batch_size)
            logits = torch.cat(
                [model(inputs[start : start + micro_batch_size]) for start in starts]
            )
        return logits.softmax(1)[:, 1].cpu().numpy()

    best_mcc, best_epoch = -np.inf, 0
    for epoch in range(1, EPOCH_COUNT + 1):
        model.train()
        for batch in torch.split(torch.randperm(len(train)), BATCH_SIZE):
            for rows in torch.split(batch, micro_batch_size):
                logits = model([train[row] for row in rows.tolist()])
                loss = cross_entropy(logits, targets[rows], weights, reduction="sum")
                torch.autograd.backward(loss / weights[targets[batch]].sum())
            optimizer.step()
            scheduler.step()
            optimizer.zero_grad()
        probabilities = predict_probabilities(validation)
        mcc = select_threshold(validation_labels, probabilities).mcc
        if mcc > best_mcc:
            best_mcc, best_epoch, best_probabilities = mcc, epoch, probabilities
            best_state = copy.deepcopy(model.state_dict())
        elif epoch - best_epoch >= PATIENCE:
            break
    model.load_state_dict(best_state)
    seconds = read_clock(device) - start_time
    return {
        "validation": best_probabilities,
        "test": predict_probabilities(test),
        "epoch": np.array(best_epoch),
        "seconds": np.array(seconds),
    }
