"""Position-aware semantic role attention (paper, 3.3.3)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .configuration_spare import SpareConfig
from .documents import SYNTAX_LABELS


class RoleAttention(nn.Module):
    """Scales each word's state by how near it lies to the predicates, subjects and objects of its sentence."""

    basis: Tensor

    def __init__(self, config: SpareConfig) -> None:
        super().__init__()
        hidden_size = config.encoder_config.hidden_size
        self.reach = config.role_distance
        self.tagger = nn.Linear(hidden_size, 1 + len(SYNTAX_LABELS))
        # Draw the influence basis K around the Gaussian kernel, and start the gate at the identity.
        kernel = torch.exp(-(torch.arange(self.reach + 1.0) ** 2) / (2 * config.role_sigma**2))
        noise = torch.randn(len(SYNTAX_LABELS), self.reach + 1, hidden_size)
        self.register_buffer("basis", kernel[:, None] + config.role_sigma * noise)
        self.gate = nn.Parameter(torch.zeros(hidden_size))

    def forward(self, states: Tensor, word_sentence: Tensor) -> tuple[Tensor, Tensor]:
        """The factor for each state [words, hidden], and the tagger's logits [words, 4]."""
        logits = self.tagger(states)
        counts = distance_counts(logits.detach().softmax(-1)[:, 1:], word_sentence, self.reach)
        influence = counts.flatten(1) @ self.basis.flatten(0, 1)
        return 1 + self.gate * influence, logits.float()


def distance_counts(roles: Tensor, word_sentence: Tensor, reach: int) -> Tensor:
    """The paper's C, [words, roles, reach + 1]: the words in each role at each distance, within the sentence.

    `roles` [words, roles] holds probabilities, so the counts are expected ones. As in the paper's formula, which
    adds positions j - u and j + u, a word counts twice at distance 0.
    """
    size = 2 * reach + 1
    # A null word begins every window, so a run of one sentence number never joins two windows.
    run = word_sentence.diff(prepend=word_sentence[:1]).ne(0).cumsum(0)
    same_sentence = functional.pad(run, (reach, reach), value=-1).unfold(0, size, 1) == run[:, None]
    near = functional.pad(roles, (0, 0, reach, reach)).unfold(0, size, 1) * same_sentence[:, None]
    return near[..., reach:] + near[..., : reach + 1].flip(-1)
