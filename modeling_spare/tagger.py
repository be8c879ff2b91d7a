"""A BIO tagger with a CRF (paper, 3.2.1). One finds entity mentions and another finds triggers."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchcrf import CRF

from .batches import UNKNOWN, TextBatch
from .packing import Packing

OUTSIDE, BEGIN, INSIDE = range(3)


class Tagger(nn.Module):
    def __init__(self, hidden_size: int) -> None:
        super().__init__()
        self.emission = nn.Linear(hidden_size, 3)
        self.crf = CRF(3, batch_first=True)
        # Start by tagging nothing, and by never entering a span at its inside.
        with torch.no_grad():
            self.crf.transitions[OUTSIDE, INSIDE] = self.crf.start_transitions[INSIDE] = -8.0
            self.emission.bias.copy_(torch.tensor([2.0, -1.0, -2.0]))

    def forward(self, states: Tensor, text: TextBatch) -> Tensor:
        """[words, hidden] to each word's log probabilities of the three tags.

        A null word is outside for certain, so no span's probability depends on the window that follows it.
        """
        logits = self.emission(states).float()
        return logits.index_put((text.words.starts,), logits.new_tensor([0.0, -30.0, -30.0])).log_softmax(-1)

    def loss(self, emissions: Tensor, tags: Tensor, sentences: Packing) -> Tensor:
        """The summed loss of the sentences whose `tags` [core] are known.

        It is half the CRF's and half the single words', so that emissions also read as probabilities.
        """
        known, words = sentences.select((tags[sentences.starts] != UNKNOWN).nonzero()[:, 0])
        if not len(known):
            return emissions.new_zeros(())
        emissions, tags = emissions[words], tags[words]
        sequences = -self.crf(known.pad(emissions), known.pad(tags), known.mask, reduction="sum")
        return (sequences + functional.nll_loss(emissions, tags, reduction="sum")) / 2

    @torch.no_grad()
    def decode(self, emissions: Tensor, sentences: Packing, eagerness: float = 0.0) -> Tensor:
        """The best tags [core], with `eagerness` added to the score of beginning a span."""
        emissions = emissions + emissions.new_tensor([0.0, eagerness, 0.0])
        paths = self.crf.decode(sentences.pad(emissions), sentences.mask)
        return torch.tensor([tag for path in paths for tag in path], device=emissions.device)


def tagged_spans(tags: Tensor, sentences: Packing) -> tuple[Tensor, Tensor]:
    """The starts and ends of the spans in `tags` [core]. An inside tag that continues nothing begins a span."""
    tagged = tags > OUTSIDE
    continues = (tags == INSIDE) & tagged.roll(1) & (sentences.position > 0)
    return (tagged & ~continues).nonzero()[:, 0], (tagged & ~continues.roll(-1)).nonzero()[:, 0] + 1


def span_log_probability(emissions: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
    """How likely the emissions make it that exactly words `start:end` are a span. Index tensors broadcast."""
    # A running sum over the whole batch, in whole numbers so that its rounding does not depend on the batch.
    running = functional.pad((emissions[:, INSIDE] * 2**20).long().cumsum(0), (1, 0))
    inside = (running[ends] - running[starts + 1]) / 2**20
    stops = functional.pad(emissions[:, [OUTSIDE, BEGIN]].logsumexp(1), (0, 1))
    return emissions[starts, BEGIN] + inside + stops[ends]
