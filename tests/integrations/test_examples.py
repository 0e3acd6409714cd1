import runpy
import sys
from io import StringIO
from pathlib import Path

import openai
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


class Model:
    def __init__(self):
        self.prompts, self.fails_on = [], None

    def __call__(self, request):
        prompt = request["messages"][-1]["content"]
        if self.fails_on and prompt.endswith(self.fails_on):
            return 400, {"error": {"message": "stopped"}}
        self.prompts.append(prompt)
        message = {"role": "assistant", "content": f"Reply {len(self.prompts)}."}
        return 200, {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}


@pytest.fixture
def model():
    return Model()


@pytest.fixture
def example(live_server, api_for, model, model_endpoint, monkeypatch):
    monkeypatch.setenv("KITHBASE_URL", live_server.url)
    monkeypatch.setenv("KITHBASE_API_KEY", api_for("agent").secret)
    monkeypatch.setenv("OPENAI_BASE_URL", model_endpoint(model))
    monkeypatch.setenv("OPENAI_API_KEY", "unused")

    def run(name, *arguments, typed=""):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        monkeypatch.setattr(sys, "stdin", StringIO(typed))
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")

    return run


def test_the_support_agent_brings_documents_and_an_earlier_chat(example, model, kithbase, run_jobs):
    kithbase.save_document(external_id="r", title="Returns", content="Return hampers in 14 days.")
    ada = ("support_agent.py", "--customer=ada", "--model=mock")
    example(*ada, typed="I am allergic to peanuts.\n")
    run_jobs()
    example(*ada, typed="What is the returns policy for my hamper?\n")
    assert "peanuts" in model.prompts[1]
    assert "14 days" in model.prompts[1]


def test_the_coding_agent_keeps_memories_apart_and_resumes(example, model, kithbase):
    def agent(developer, project, *arguments):
        example("coding_agent.py", f"--developer={developer}", f"--project={project}", *arguments)

    agent("ada", "atlas", "note", "Tests are run with tox")
    agent("ada", "atlas", "note", "--mine", "I prefer short diffs")
    work = ("work", "--model=mock", "Add a cache")
    model.fails_on = "Write the tests"
    with pytest.raises(openai.BadRequestError):
        agent("ada", "atlas", *work)
    model.fails_on = None
    agent("ada", "atlas", *work)
    assert len(model.prompts) == 4
    assert all(words in model.prompts[2] for words in ("Reply 2.", "tox", "short diffs"))
    assert [task["status"] for task in kithbase.tasks(project="atlas")] == ["done"]

    agent("bo", "atlas", *work)
    assert ("tox" in model.prompts[-1], "short diffs" in model.prompts[-1]) == (True, False)
    agent("ada", "borealis", *work)
    assert ("tox" in model.prompts[-1], "short diffs" in model.prompts[-1]) == (False, True)
