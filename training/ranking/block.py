"""Fits the weights that choose the block's lines.

It loads the reader's held-out timelines, and any plain ones that are named, into a throwaway
tenant. The share that it prints is cross-validated by timeline.
"""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from core.actors import Actor
from core.isolation import all_subjects_transaction
from core.pipeline import run, searching
from core.tenants import throwaway_tenant
from memory.recall.index import Index
from memory.recall.lines import load_lines, rank_lines
from memory.recall.question_model import embed_question
from memory.recall.ranking import chances
from memory.recall.ranking.features import Floats
from memory.recall.search import find_person
from memory.recall.types import Recall
from operations.evaluation import timelines as suite
from operations.evaluation.timeline_files import Probe, Timeline, holds, read_timelines
from retrieval.embedders.builtin import builtin_embedder
from retrieval.encoder import MODEL_ID
from retrieval.spaces import active_space, embed_query
from routing.router.decision import decide
from training.reader.plain import plain
from training.reader.sets import blind_timelines, held_out_timelines
from training.router.fit import lines

FOLDS = 5
UNRELATED_QUESTIONS = 4
EXCERPT_TURNS, EXCERPT_PROBES = (1, 3, 10), 3
# No question here is an overview, names a period or a speaker, or is a general one that a fact
# of the person's bears on. So these are set, not fitted.
SET_WEIGHTS = {"overview": 3.0, "period": 3.0, "speaker": 1.5, "bears_on_general": 1.5}


@dataclass(frozen=True)
class Example:
    """One question: a row of signals for each line that may be supplied."""

    timeline: str
    signals: dict[str, Floats]
    needed: Floats


def excerpts(timeline: Timeline) -> Iterator[Timeline]:
    """Most people have said far less than a whole timeline, and then each line is likelier."""
    draw = random.Random(timeline.id)
    for length in EXCERPT_TURNS:
        answers = [
            place
            for place, turn in enumerate(timeline.turns)
            if any(holds(turn.content, probe.needs) for probe in timeline.probes)
        ]
        first = max(0, draw.choice(answers or [0]) - draw.randrange(length))
        turns = timeline.turns[first : first + length]
        said = "\n".join(turn.content for turn in turns)
        # Before a value has changed, the old one is the answer.
        probes = [p for p in timeline.probes if not (p.stale and holds(said, [p.stale]))]
        probes.sort(key=lambda probe: (not holds(said, probe.needs), draw.random()))
        name = f"{timeline.id}/{length}"
        yield replace(timeline, id=name, turns=turns, probes=probes[:EXCERPT_PROBES])


def examples(actor: Actor, timeline: Timeline) -> Iterator[Example]:
    unseen = random.Random(timeline.id).sample(
        lines("corpus", "knowledge")[::4], UNRELATED_QUESTIONS
    )
    with all_subjects_transaction(actor.tenant_id):
        subject_id, space = run(find_person(timeline.id)).id, active_space()
    for probe in [*timeline.probes, *(Probe("general", query, [], []) for query in unseen)]:
        needs = decide(probe.query, [], embed=builtin_embedder().embed_query).needs
        with searching(actor.tenant_id, subject_id):
            index = Index(subject_id, request := Recall(probe.query), for_block=True)
            vector = embed_query(probe.query, space, builtin=embed_question)
            ranked = run(rank_lines(index, request, vector, needs))
            assert ranked and ranked.fetched.relations
            current = np.flatnonzero(~ranked.fetched.relations.outdated).tolist()
            found = run(load_lines(ranked, index, current, {}))
        needed = np.zeros(len(found))
        for group in probe.needs:
            giving = np.array([holds(line.recollection.text, [group]) for line in found.values()])
            # Where several lines give the answer, any one of them will do.
            needed = np.maximum(needed, giving / max(giving.sum(), 1) ** 0.5)
        items = list(found)
        signals = {name: values[items] for name, values in ranked.line_signals.items()}
        yield Example(timeline.id.partition("/")[0], signals, needed)


def fit(fitted_on: Sequence[Example]) -> dict[str, float]:
    names = [name for name in fitted_on[0].signals if name not in SET_WEIGHTS]
    rows = np.concatenate([np.array([each.signals[n] for n in names]).T for each in fitted_on])
    needed = np.concatenate([each.needed for each in fitted_on])
    some = needed > 0
    model = LogisticRegression(C=1, fit_intercept=False, solver="newton-cholesky").fit(
        np.concatenate([rows, rows[some]]),
        np.concatenate([np.zeros(len(rows)), np.ones(some.sum())]),
        sample_weight=np.concatenate([1 - needed, needed[some]]),
    )
    return dict(zip(names, model.coef_[0].round(2).tolist(), strict=True)) | SET_WEIGHTS


def main(files: Sequence[Path]) -> None:
    given = [timeline for path in files for timeline in read_timelines(path)]
    timelines = [*map(plain, held_out_timelines()), *given]
    with throwaway_tenant("fitting") as tenant:
        everything = [*timelines, *(part for each in timelines for part in excerpts(each))]
        suite.load(actor := Actor.system(tenant.id), everything)
        found = [example for timeline in everything for example in examples(actor, timeline)]
        for title, scored in (("held out", timelines[: -len(given) or None]), ("given", given)):
            results = []
            for fold in filter(None, (scored[k::FOLDS] for k in range(FOLDS))):
                left_out = {timeline.id for timeline in fold}
                chances.weights().update(fit([e for e in found if e.timeline not in left_out]))
                figures = suite.score(actor, fold)
                results += [figures["answerable"]] * figures["probes"]
            if results:
                print(f"{title}: answerable {np.mean(results):.3f} on {len(results)} unseen probes")
    stored = {"model": MODEL_ID, "weights": fit(found)}
    chances.WEIGHTS_FILE.write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")


def score_blind() -> None:
    timelines = list(map(plain, blind_timelines()))
    with throwaway_tenant("scoring") as tenant:
        suite.load(actor := Actor.system(tenant.id), timelines)
        print(json.dumps(suite.score(actor, timelines), indent=1))
