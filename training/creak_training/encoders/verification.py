"""Compare an exported encoder with its torch model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from creak.encoding.spec import TOKENIZER_FILE, EncoderSpec
from creak.encoding.strategies import TokenIds, Vectors
from creak.encoding.tokenizer import Tokenizer
from creak.encoding.transformer import build_model_inputs
from creak_training.encoders.checkpoints import Checkpoint

_PROBE = """
public final class Ledger<K extends Comparable<K>> implements Iterable<Entry>, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Ledger.class);
  private final Map<K, List<Entry>> entries = new TreeMap<>();
  private final ReentrantLock lock = new ReentrantLock();
  private volatile boolean closed;
  public BigDecimal balance(K account, Instant until) {
    return entries.getOrDefault(account, List.of()).stream()
      .filter(entry -> !entry.postedAt().isAfter(until))
      .map(Entry::amount).reduce(BigDecimal.ZERO, BigDecimal::add);
  }
  public void post(K account, Entry entry) throws IOException {
    if (closed || entry == null) { throw new IllegalStateException("STR" + account); }
    lock.lock();
    try (OutputStream out = Files.newOutputStream(journal, StandardOpenOption.APPEND)) {
      out.write(entry.toString().getBytes(StandardCharsets.UTF_8));
      entries.computeIfAbsent(account, key -> new ArrayList<>()).add(entry);
    } catch (FileSystemException e) { LOG.warn("STR", e); throw e; } finally { lock.unlock(); }
  }
  static int checksum(byte[] data, int offset, int length) {
    int a = 1, b = 0;
    for (int i = offset; i < offset + length; i++) {
      a = (a + (data[i] & 0xff)) % 65521; b = (b + a) % 65521;
    }
    return b << 16 | a;
  }
  private static String escape(char c) {
    switch (c) { case 'C': return "STR"; default: return String.valueOf(c); }
  }
  @Override public synchronized void close() {
    while (!pending.isEmpty()) { pending.poll().cancel(true); }
    listeners.forEach(listener -> listener.onClose(this));
    closed = true;
  }
}
"""


def build_probe_windows(directory: Path, budget: int) -> list[TokenIds]:
    """Return token windows of mixed lengths, longest first, to exercise padded batches."""
    ids = Tokenizer(directory / TOKENIZER_FILE).encode(_PROBE)
    lengths = [budget // divisor for divisor in (1, 2, 4, 5, 8, 16, 40)]
    return [np.resize(np.roll(ids, -61 * n), max(1, size)) for n, size in enumerate(lengths)]


def compute_torch_vectors(
    checkpoint: Checkpoint, spec: EncoderSpec, windows: Sequence[TokenIds]
) -> Vectors:
    """Encode each window separately, so that the reference vectors are free of padding."""
    vectors = []
    with torch.inference_mode():
        for window in windows:
            arrays = build_model_inputs([window], spec)
            inputs = {name: torch.from_numpy(array) for name, array in arrays.items()}
            (states,) = checkpoint.model(**inputs).last_hidden_state
            vectors.append((states[0] if spec.pooling == "cls" else states.mean(0)).numpy())
    return np.stack(vectors)


def compute_cosines(first: Vectors, second: Vectors) -> Vectors:
    norms = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    return np.asarray((first * second).sum(axis=1) / norms)


def compute_relative_errors(actual: Vectors, expected: Vectors) -> Vectors:
    return np.asarray(np.linalg.norm(actual - expected, axis=1) / np.linalg.norm(expected, axis=1))
