"""A coding agent that keeps project and personal memory apart, and resumes where it stopped.

With the same environment as support_agent.py:

    python examples/coding_agent.py --developer ada --project atlas note "Run tests with tox"
    python examples/coding_agent.py --developer ada --project atlas note --mine "I like short diffs"
    python examples/coding_agent.py --developer ada --project atlas work --model qwen3 "Add a cache"

Interrupt `work` and run it again: finished steps are not repeated.
"""

import argparse

from openai import OpenAI

from kithbase_client import Kithbase

STEPS = ("Plan the change", "Write the code", "Write the tests", "Describe it for a reviewer")
_NOTE_CHARACTERS = 8_000


def note(kithbase: Kithbase, text: str, *, developer: str, project: str, mine: bool) -> None:
    """A project's notes reach everyone on it. A developer's own follow them to every project."""
    if mine:
        kithbase.remember(text, subject=developer)
    else:
        kithbase.remember(text, scope="project", project=project)


def work(
    kithbase: Kithbase, llm: OpenAI, goal: str, *, developer: str, project: str, model: str
) -> None:
    unfinished = kithbase.tasks(project=project, status="unfinished")
    task = next((task for task in unfinished if task["title"] == goal), None)
    task = task or kithbase.create_task(goal, project=project, state={"steps_done": 0})
    held = kithbase.claim_task(task["id"], holder=f"{developer}'s agent")
    progress = [entry["note"] for entry in held["progress"]]

    shared = [memory["text"] for memory in kithbase.memories(scope="project", project=project)]
    personal = kithbase.profile(subject=developer, project=project)["text"]
    background = "\n".join(["Project notes:", *shared, "", "About the developer:", personal])

    for number in range(held["state"]["steps_done"], len(STEPS)):
        request = "\n\n".join([background, f"Goal: {goal}", *progress, f"Now: {STEPS[number]}"])
        completion = llm.chat.completions.create(
            model=model, messages=[{"role": "user", "content": request}]
        )
        result = f"{STEPS[number]}:\n{completion.choices[0].message.content}"
        print(result, flush=True)
        progress.append(result[:_NOTE_CHARACTERS])
        kithbase.checkpoint_task(
            task["id"], claim=held["claim"], note=progress[-1], state={"steps_done": number + 1}
        )
    kithbase.checkpoint_task(task["id"], claim=held["claim"], status="done")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--developer", required=True)
    parser.add_argument("--project", required=True)
    actions = parser.add_subparsers(dest="action", required=True)
    noting, working = actions.add_parser("note"), actions.add_parser("work")
    noting.add_argument("text")
    noting.add_argument("--mine", action="store_true", help="About you, not the project.")
    working.add_argument("goal")
    working.add_argument("--model", required=True)
    options = vars(parser.parse_args())
    with Kithbase() as kithbase:
        if options.pop("action") == "note":
            note(kithbase, **options)
        else:
            work(kithbase, OpenAI(), **options)


if __name__ == "__main__":
    main()
