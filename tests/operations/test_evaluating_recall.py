import json

import pytest
from django.core.management import CommandError, call_command

TEXTS = ["My van is green", *(f"The colour of van {n} in the advert" for n in range(12)), "Hm"]
MESSAGES = [
    {"id": f"m{n}", "conversation": f"c{n}", "role": "user", "content": text}
    for n, text in enumerate(TEXTS)
]


@pytest.fixture
def evaluate(db, tmp_path, capsys):
    def run(suite, *files):
        paths = [tmp_path / f"{number}.jsonl" for number in range(len(files))]
        for path, records in zip(paths, files, strict=True):
            path.write_text("\n".join(map(json.dumps, records)))
        call_command("evaluate", suite, *map(str, paths), "--json")
        return json.loads(capsys.readouterr().out)

    return run


def test_recall_is_the_share_of_evidence_in_the_first_ten(evaluate):
    question = {"query": "Is my van green?", "evidence": ["m0", "m13"], "kind": "colour"}
    figures = evaluate("recall", [{"messages": MESSAGES, "questions": [question]}])
    assert figures["recall@10"] == figures["recall@10, kind colour"] == 0.5


@pytest.mark.parametrize(
    ("change", "evidence", "cause"),
    [({}, "m99", "no message has the id m99"), ({"occurred_at": "May"}, "m0", "occurred_at")],
)
def test_a_history_that_would_score_wrongly_is_refused(evaluate, change, evidence, cause):
    questions = [{"query": "van", "evidence": [evidence]}]
    with pytest.raises(CommandError, match=f"history 1.*{cause}"):
        evaluate("recall", [{"messages": [MESSAGES[0] | change], "questions": questions}])


def test_routing_tells_a_wasted_search_from_a_skipped_store(evaluate):
    query = "How long is the guarantee on garden furniture?"
    cases = [{"query": query, "route": r} for r in ("knowledge", "none", "memory", "both")]
    figures = evaluate("routing", cases)
    assert (figures["exact"], figures["no needed store skipped"]) == (0.25, 0.5)


def test_context_shows_what_memory_adds(evaluate):
    homes = {"flat": "rented flat", "boat": "houseboat on a canal"}
    documents = [
        {"id": name, "title": "Grant", "content": f"Claim the heating grant for a {home}."}
        for name, home in homes.items()
    ]
    queries = [
        {
            "query": "Can I get the heating grant?",
            "relevant": [name],
            "said_earlier": f"I live in a {home}",
        }
        for name, home in homes.items()
    ]
    figures = evaluate("context", documents, queries)
    assert figures["nDCG@10 with memory"] == 1 > figures["nDCG@10 without memory"]
