"""Trains the reader on the bundled packs' and the trades' examples. Needs PyTorch; about half an hour on one core.

python -m training.train_reader OUT.npz [--hold-out FOLD]
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import nn

from training import corpus, marking, trades
from voice_agent.japanese.words import find_words
from voice_agent.routing.analysis import Analyzer
from voice_agent.routing.reader import BUCKETS, COMMAND, HEAD_SIZES, KEPT, NAME, PLACE, VALUE, tokens

_WIDTH, _HIDDEN, _BATCH = 64, 112, 48
_ROUNDS_OF_A_TRADE = 2  # in each epoch, lest the bundled packs drown them
Sample = tuple[np.ndarray, np.ndarray]


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(BUCKETS, _WIDTH, padding_idx=0)
        nn.init.normal_(self.embedding.weight[1:], std=0.1)
        self.lstm = nn.LSTM(_WIDTH, _HIDDEN, 2, batch_first=True, bidirectional=True, dropout=0.2)
        self.output, self.dropout = nn.Linear(2 * _HIDDEN, sum(HEAD_SIZES)), nn.Dropout(0.2)

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, ...]:
        if self.training:  # so that no one kind of evidence is leant on
            features = features * (torch.rand(features.shape) > torch.tensor([0.02, 0.15, 0.3, 0.05, *[0.15] * 4, 0.3]))
        states, _ = self.lstm(self.dropout(self.embedding(features).sum(dim=2)))
        return self.output(self.dropout(states)).split(HEAD_SIZES, dim=2)

    def save(self, file: Path) -> None:
        own = {name: weight.detach().numpy() for name, weight in self.named_parameters()}
        arrays = {
            "embedding": own["embedding.weight"],
            "output": own["output.weight"].T,
            "output_bias": own["output.bias"],
        }
        for layer in range(2):
            ways = [f"l{layer}", f"l{layer}_reverse"]
            arrays[f"input{layer}"] = np.stack([own[f"lstm.weight_ih_{way}"].T for way in ways])
            arrays[f"recurrent{layer}"] = np.stack([own[f"lstm.weight_hh_{way}"].T for way in ways])
            arrays[f"bias{layer}"] = np.stack([own[f"lstm.bias_ih_{way}"] + own[f"lstm.bias_hh_{way}"] for way in ways])
        np.savez_compressed(file, **{name: array.astype(np.float16) for name, array in arrays.items()})


class Source:
    """One pack's marked examples, and endless variations of them."""

    def __init__(self, pack: str, fold: int | None) -> None:
        toolbox, self._rounds = corpus.toolbox_of(pack), 1 if pack in corpus.PACKS else _ROUNDS_OF_A_TRADE
        self._analyze, self.held_out, self._marked, self._commands = Analyzer(toolbox), [], [], []
        self._things = [
            word for each in toolbox.packs.values() for word in each.terms.get("things", ()) if max(word) > "ん"
        ]
        for scene in corpus.scenes(pack):
            for example in (example for example in scene if pack == corpus.PACKS[0] or not example.general):
                marked = marking.mark(example, toolbox, self._analyze)
                if corpus.is_held_out(pack, scene, fold):
                    self.held_out += self._samples(marked, in_kana=False)
                    continue
                self._marked.append(marked)
                if len(example.pieces) == 1 and example.pieces[0].label in toolbox.tools and len(marked) < 22:
                    self._commands += [marked] * all(character.use != KEPT for character in marked)
        words = (word for marked in self._marked for word in find_words(marking.by_position(marked)[0]))
        self._nouns = sorted({word.lemma for word in words if word.is_noun and len(word.lemma) > 1})
        openings = (marked[: [c.use for c in marked].index(KEPT)] for marked in self._marked if marked[-1].use == KEPT)
        self._openings = [opening for opening in openings if "メモ" in marking.text_of(opening)]

    def epoch(self, rng: random.Random) -> Iterator[Sample]:
        telling = [m for m in self._marked if any(c.cut or c.role in (NAME, VALUE, PLACE) or c.use == KEPT for c in m)]
        made = [*telling, *rng.sample(self._marked, len(self._marked) * 2 // 3)]
        for _ in range(len(self._commands) // 4):
            first, second = rng.sample(self._commands, 2)
            made.append((marking.corrected if rng.random() < 0.25 else marking.one_after_another)(first, second, rng))
        for opening in self._openings * 2:
            made.append(marking.dictated(opening, rng.choice(self._marked)))
        for marked in made * self._rounds:
            if self._things and rng.random() < 0.4:
                marked = marking.with_other_words(marked, self._things, self._nouns, rng)
            marked = marking.with_a_filler(marked, rng) if rng.random() < 0.06 else marked
            in_kana = rng.random() < 0.25
            marked = marking.unpunctuated(marked, rng) if rng.random() < (0.7 if in_kana else 0.25) else marked
            yield from self._samples(marked, in_kana)

    def _samples(self, marked: marking.Marked, in_kana: bool) -> list[Sample]:
        if not marking.text_of(marked).strip():
            return []
        phrase, rows = marking.by_position(marked, in_kana=in_kana)
        starts, features = tokens(self._analyze(phrase), self._analyze.sorts)
        return [(features, rows[starts[:-1]])]


def batches(samples: list[Sample], rng: random.Random) -> list[tuple[torch.Tensor, torch.Tensor]]:
    """Each of one length, since padding would reach the backward direction."""
    by_length: dict[int, list[Sample]] = {}
    for sample in rng.sample(samples, len(samples)):
        by_length.setdefault(len(sample[0]), []).append(sample)
    groups = [same[start : start + _BATCH] for same in by_length.values() for start in range(0, len(same), _BATCH)]
    rng.shuffle(groups)
    return [tuple(torch.from_numpy(np.stack(part)).long() for part in zip(*group, strict=True)) for group in groups]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument(
        "--hold-out", type=int, metavar="FOLD", help="leave out a quarter (0-3), for the ranker to learn from"
    )
    parser.add_argument("--epochs", type=int, default=10)
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    rng, network = random.Random(0), Network()
    sources = [Source(pack, options.hold_out) for pack in (*corpus.PACKS, *trades.NAMES)]
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)
    for epoch in range(options.epochs):
        network.train()
        steps = batches([sample for source in sources for sample in source.epoch(rng)], rng)
        for step, (features, wanted) in enumerate(steps):
            optimizer.param_groups[0]["lr"] = 4e-3 * (1 - (epoch + step / len(steps)) / options.epochs)
            heads = network(features)
            losses = (
                weight * nn.functional.cross_entropy(logits.flatten(0, 1), wanted[..., head].flatten(), reduction="sum")
                for head, (logits, weight) in enumerate(zip(heads, (3, 1, 0.4, 0.4), strict=True))
            )
            optimizer.zero_grad()
            (sum(losses) / (20 * _BATCH)).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
        print(
            f"epoch {epoch + 1}", _errors(network, [s for source in sources for s in source.held_out], rng), flush=True
        )
    network.save(options.out)


@torch.no_grad()
def _errors(network: Network, samples: list[Sample], rng: random.Random) -> str:
    network.eval()
    wrong, known = np.zeros(4), np.full(4, 1e-9)
    for features, wanted in batches(samples, rng):
        said = torch.stack([logits.argmax(dim=2) for logits in network(features)], dim=2)
        wrong += ((said != wanted) & (wanted >= COMMAND)).any(dim=1).sum(dim=0).numpy()
        known += (wanted >= COMMAND).any(dim=1).sum(dim=0).numpy()
    return (
        "held-out utterances with a wrong cut, role, use, mood: {:.1%}, {:.1%}, {:.1%}, {:.1%}".format(*wrong / known)
        if samples
        else ""
    )


if __name__ == "__main__":
    main()
