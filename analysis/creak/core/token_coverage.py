"""How much of a unit fits into a code model's input."""

from typing import Literal, NamedTuple

Grade = Literal["none", "mild", "moderate", "severe"]
GRADES: tuple[Grade, ...] = ("none", "mild", "moderate", "severe")


class TokenCoverage(NamedTuple):
    tokens: int
    budget: int  # the model's window, less its special tokens

    @property
    def window_size(self) -> int:
        """The model's nominal input size, which includes one or two special tokens."""
        return -(-self.budget // 4) * 4

    @property
    def chunk_count(self) -> int:
        return max(1, -(-self.tokens // self.budget))

    @property
    def grade(self) -> Grade:
        """Mild up to twice the budget, moderate up to four times, and severe beyond."""
        return GRADES[min((self.chunk_count - 1).bit_length(), 3)]

    @property
    def truncated_share(self) -> float:
        """The share of the unit that lies beyond the first window."""
        return max(0, self.tokens - self.budget) / max(1, self.tokens)
