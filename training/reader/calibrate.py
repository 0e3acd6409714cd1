"""`python -m training.reader.calibrate` sets the reader's confidence in spans and in fields.

Both come from the held-out part of the corpus, where the reader errs as it does in use.
"""

import json
from collections.abc import Sequence
from dataclasses import astuple

from sklearn.linear_model import LogisticRegression

from memory.conflicts.rules import same_value
from memory.reader import model
from memory.reader.fields import guesses
from memory.reader.marking import log_odds, mark_turns
from training.reader import sets
from training.reader.corpus import Timeline
from training.reader.score import matching_span


def confidence(timelines: Sequence[Timeline]) -> list[float]:
    strengths, worth_keeping = [], []
    for turns in (each for timeline in timelines for each in timeline.conversations):
        marked = mark_turns([(turn.role, turn.text) for turn in turns], [True] * len(turns))
        for place, mark in ((n, mark) for n, turn in marked.items() for mark in turn.marks):
            strengths.append([log_odds(mark.strength)])
            worth_keeping.append(bool(matching_span(turns[place], mark.start, mark.end)))
    fitted = LogisticRegression().fit(strengths, worth_keeping)
    return [round(float(fitted.coef_[0, 0]), 3), round(float(fitted.intercept_[0]), 3)]


def field_weights(timelines: Sequence[Timeline]) -> dict[str, float]:
    rows, are_right = [], []
    for timeline in timelines:
        held: dict[str, str] = {}
        for turns in timeline.conversations:
            marked = mark_turns([(turn.role, turn.text) for turn in turns], [True] * len(turns))
            for place, turn in enumerate(turns):
                for guess in guesses(marked[place]) if place in marked else ():
                    label, start, end, _ = astuple(guess.value)
                    words = turn.text[start:end]
                    if label in held and same_value(held[label], words):
                        continue
                    rows.append(guess.signals(is_change=label in held))
                    right = (v for v in turn.values if v.start < end and start < v.end)
                    are_right.append(any(each.label == label for each in right))
                held |= {value.label: turn.text[value.start : value.end] for value in turn.values}
    fitted = LogisticRegression(C=3, fit_intercept=False, max_iter=1000)
    fitted.fit([list(row.values()) for row in rows], are_right)
    return dict(zip(rows[0], fitted.coef_[0].round(2).tolist(), strict=True))


def main() -> None:
    timelines = sets.held_out_timelines()
    settings = {
        "confidence": confidence(timelines),
        "fields": field_weights(timelines),
        "weights": model.weights_id(),
    }
    (model.WEIGHTS / "calibration.json").write_text(json.dumps(settings, indent=2) + "\n")
    print(settings)


if __name__ == "__main__":
    main()
