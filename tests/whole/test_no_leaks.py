"""Random writes, publishes, grants and erasures, checked against a model of who may see what."""

import json
import os
import re
from itertools import count

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from tests.whole.conftest import SEED

RUNS = int(os.environ.get("LEAK_RUNS", "5"))
STEPS = int(os.environ.get("LEAK_STEPS", "20"))

tenants = st.sampled_from(["north", "south"])
subjects = st.sampled_from(["ada", "bob"])
conversations = st.sampled_from(["one", "two"])
documents = st.sampled_from(["open", "staff"])
serial = count()


def markers(response):
    assert response.status_code == 200, response.content
    return set(re.findall(r"zq\d+x", json.dumps(response.json())))


def accepted(response):
    assert response.status_code < 300, response.content
    return response.json() if response.content else None


class Service(RuleBasedStateMachine):
    def __init__(self, api_for, run_jobs):
        super().__init__()
        self.run_jobs = run_jobs
        run = next(serial)
        self.admin = {name: api_for(tenant=f"{name} {run}") for name in ("north", "south")}
        self.agent = {name: api_for("agent", tenant=f"{name} {run}") for name in self.admin}
        self.shelf = {
            name: accepted(admin.post("/collections", {"name": "staff"}))["id"]
            for name, admin in self.admin.items()
        }
        self.said = {}  # marker -> (tenant, subject, conversation)
        self.live = {}  # (tenant, document) -> (id, marker)
        self.granted = set()
        self.settled = True

    @rule(tenant=tenants, subject=subjects, conversation=conversations)
    def say(self, tenant, subject, conversation):
        marker = f"zq{next(serial)}x"
        turn = {"role": "user", "content": f"I have a parrot called {marker}."}
        body = {"subject": subject, "conversation": conversation, "messages": [turn]}
        accepted(self.agent[tenant].post("/messages", body))
        self.said[marker] = (tenant, subject, conversation)
        self.settled = False

    @rule(tenant=tenants, subject=subjects)
    def remember(self, tenant, subject):
        marker = f"zq{next(serial)}x"
        body = {"subject": subject, "text": f"Has a parrot called {marker}"}
        accepted(self.agent[tenant].post("/memories", body))
        self.said[marker] = (tenant, subject, None)

    @rule(tenant=tenants, subject=subjects, conversation=st.none() | conversations)
    def erase(self, tenant, subject, conversation):
        body = {"subject": subject} | ({"conversation": conversation} if conversation else {})
        accepted(self.admin[tenant].post("/erasures", body))
        self.said = {
            marker: (t, s, c)
            for marker, (t, s, c) in self.said.items()
            if (t, s) != (tenant, subject) or conversation not in (None, c)
        }
        self.settled = False

    @rule(tenant=tenants, name=documents, publish=st.booleans())
    def write_document(self, tenant, name, publish):
        marker = f"zq{next(serial)}x"
        body = {
            "external_id": name,
            "title": "Parrots",
            "content": f"Feed a parrot on {marker} seed.",
            "collection": "staff" if name == "staff" else "default",
            "publish": publish,
        }
        saved = accepted(self.admin[tenant].post("/documents", body))
        self.work()
        if publish:
            self.live[tenant, name] = (saved["id"], marker)

    @rule(tenant=tenants, name=documents)
    def withdraw(self, tenant, name):
        if entry := self.live.pop((tenant, name), None):
            accepted(self.admin[tenant].post(f"/documents/{entry[0]}/withdraw"))

    @rule(tenant=tenants, level=st.sampled_from(["view", "none"]))
    def grant(self, tenant, level):
        body = {"type": "key", "name": str(self.agent[tenant].key.id), "level": level}
        accepted(self.admin[tenant].post(f"/collections/{self.shelf[tenant]}/grants", body))
        (self.granted.add if level == "view" else self.granted.discard)(tenant)

    @rule()
    def work(self):
        self.run_jobs()
        self.settled = True

    @invariant()
    def each_reader_sees_only_its_own_live_text(self):
        for tenant, agent in self.agent.items():
            readable = {
                marker
                for (t, name), (_, marker) in self.live.items()
                if t == tenant and (name == "open" or tenant in self.granted)
            }
            assert markers(agent.post("/knowledge/search", {"query": "parrot"})) == readable
            for subject in ("ada", "bob"):
                own = {m for m, place in self.said.items() if place[:2] == (tenant, subject)}
                ask = {"subject": subject, "query": "parrot"}
                recalled = markers(agent.post("/memory/search", {**ask, "limit": 100}))
                assert recalled == own if self.settled else recalled <= own
                assert markers(agent.get("/memories", {"subject": subject})) <= own
                context = {**ask, "conversation": "one", "route": "both"}
                assert markers(agent.post("/context", context)) <= own | readable


def test_no_sequence_of_changes_shows_foreign_erased_or_retired_text(api_for, run_jobs):
    limits = settings(
        max_examples=RUNS,
        stateful_step_count=STEPS,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(SEED)(lambda: Service(api_for, run_jobs)), settings=limits)
