"""Fits a ranker: the right candidates should share all the probability."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from training.oracle import Lesson
from voice_agent.routing.ranker import Ranker, as_matrix
from voice_agent.routing.reader import softmax

_BATCH = 64


def fit(lessons: Sequence[Lesson], file: Path, *, hidden: int, members: int, epochs: int) -> None:
    """Several small networks are averaged, which calibrates them and makes one wider network."""
    features = sorted({name for lesson in lessons for rows in lesson.candidates for row in rows for name in row})
    columns = {name: column for column, name in enumerate(features)}
    order = np.random.default_rng(0).permutation(len(lessons))
    batches = [_batch([lessons[i] for i in order[at : at + _BATCH]], columns) for at in range(0, len(order), _BATCH)]
    fitted = [_fit_one(batches, len(features), hidden, epochs, seed) for seed in range(members)]
    weights, biases, outputs, linears = zip(*fitted, strict=True)
    arrays = {"hidden": np.hstack(weights), "bias": np.hstack(biases), "output": np.hstack(outputs) / members}
    arrays["linear"] = np.mean(linears, axis=0)
    np.savez_compressed(file, features=features, **{name: array.astype(np.float16) for name, array in arrays.items()})


def _batch(lessons: Sequence[Lesson], columns: dict[str, int]) -> tuple[torch.Tensor, ...]:
    """The distinct rows; for each use of one, which it is and which candidate's; and which candidates are right."""
    most = max(len(lesson.candidates) for lesson in lessons)
    distinct: dict[tuple, int] = {}
    uses, right = [], torch.full((len(lessons), most), -1)
    for number, lesson in enumerate(lessons):
        right[number, : len(lesson.right)] = torch.tensor(lesson.right)
        for place, rows in enumerate(lesson.candidates):
            uses += [(distinct.setdefault(tuple(row.items()), len(distinct)), number * most + place) for row in rows]
    return torch.from_numpy(as_matrix([dict(row) for row in distinct], columns).copy()), *torch.tensor(uses).T, right


def _fit_one(
    batches: list[tuple[torch.Tensor, ...]], width: int, hidden: int, epochs: int, seed: int
) -> list[np.ndarray]:
    torch.manual_seed(seed)
    weights = [torch.randn(width, hidden) * 0.1, torch.zeros(hidden), torch.randn(hidden) * 0.1, torch.zeros(width)]
    first, bias, output, linear = (weight.requires_grad_() for weight in weights)
    optimizer = torch.optim.AdamW(weights, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, total_steps=epochs * len(batches))
    for _ in range(epochs):
        for index in torch.randperm(len(batches)):
            rows, which, whose, right = batches[index]
            by_row = torch.dropout(torch.relu(rows @ first + bias), 0.1, train=True) @ output + rows @ linear
            scores = torch.zeros(right.numel()).index_add(0, whose, by_row[which]).view(right.shape)
            total, wanted = (scores.masked_fill(right < least, -1e4).logsumexp(dim=1) for least in (0, 1))
            optimizer.zero_grad()
            (total - wanted).mean().backward()
            optimizer.step()
            schedule.step()
    return [weight.detach().numpy() for weight in weights]


def calibration(lessons: Sequence[Lesson], file: Path) -> str:
    """How much probability the right readings get, and how often the best one is right at each level of its own."""
    rank, levels = Ranker(file), {}
    for lesson in lessons:
        odds = softmax(np.array([sum(rank(rows)) for rows in lesson.candidates]))
        best = int(odds[:-1].argmax())
        sureness = odds[lesson.right].sum() if lesson.right[best] else odds[best]
        levels.setdefault(int(np.digitize(sureness, (0.4, 0.6, 0.8, 0.95))), []).append(lesson.right[best])
    names = ("under 0.4", "0.4-0.6", "0.6-0.8", "0.8-0.95", "over 0.95")
    every = [right for level in levels.values() for right in level]
    shares = (f"{names[level]}: {np.mean(rights):.1%} of {len(rights)}" for level, rights in sorted(levels.items()))
    return (
        f"right {np.mean(every):.1%}; never offered {np.mean([each.right[-1] for each in lessons]):.1%}; "
        + ", ".join(shares)
    )
