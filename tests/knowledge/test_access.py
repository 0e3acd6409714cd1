import pytest

from core.actors import Actor
from core.errors import Forbidden, NotFound
from core.isolation import tenant_transaction
from core.staff import actor_for_staff, create_staff, ensure_reader_group
from core.tenants import ensure_tenant
from knowledge.access import Level
from knowledge.actions import grants
from knowledge.actions.documents import get_document
from knowledge.actions.drafting import save_document
from knowledge.actions.submissions import Submission
from routing.previews import preview_context
from routing.types import Ask
from tests.knowledge.library import Library, version_path

QUESTION = "goodwill credit"


@pytest.fixture
def private(library):
    library.publish("public", "Store credit lasts a year")
    content = "Goodwill credit is capped at 35"
    return library.publish("private", content, collection="staff", metadata={"desk": "escalations"})


@pytest.fixture
def agent(library):
    return library.with_role("agent")


def test_a_hidden_document_leaks_no_passage_title_or_count(library, private, agent):
    before = agent.search(QUESTION)
    assert [hit["external_id"] for hit in before] == ["public"]
    assert [each["external_id"] for each in agent.get("/documents")["results"]] == ["public"]
    assert [each["name"] for each in agent.get("/collections")["results"]] == ["default"]
    document, version = f"/documents/{private['id']}", version_path(private)
    for path in (document, f"{document}/versions", f"{document}/diff?old=1&new=1", version):
        agent.get(path, 404)
    for path in (f"{version}/file", f"{version}/passages/0", f"{document}/grants"):
        agent.get(path, 404)
    by_desk = {"key": "desk", "op": "eq", "value": "escalations"}
    agent.post("/knowledge/search", 400, query=QUESTION, filters=by_desk)

    library.publish("more", "Goodwill, goodwill and more goodwill", collection="staff")
    assert agent.search(QUESTION) == before


@pytest.mark.parametrize("target", ["collection", "document"])
def test_a_grant_and_its_revocation_hold_on_the_next_request(library, private, agent, target):
    path = (
        library.collection_path("staff")
        if target == "collection"
        else f"/documents/{private['id']}"
    )
    library.grant(path, agent)
    [cited, _] = agent.search(QUESTION)
    assert agent.get(cited["url"])["external_id"] == "private"
    library.grant(path, agent, "none")
    assert agent.found(QUESTION) == ["public"]
    agent.get(cited["url"], 404)


def test_a_reader_narrows_a_key_and_never_widens_it(library, private, agent):
    library.grant(library.collection_path("staff"), "employees")
    assert agent.found(QUESTION, reader={"groups": ["employees"]}) == ["public"]
    library.grant(f"/documents/{private['id']}", agent)
    for key in (agent, library):
        assert key.found(QUESTION, reader={"groups": ["employees"]}) == ["private", "public"]
        assert key.found(QUESTION, reader={"groups": ["customers"]}) == ["public"]
        assert key.found(QUESTION, reader={"groups": []}) == ["public"]


def test_members_of_a_group_hold_its_grants(library, private, agent):
    library.grant(library.collection_path("staff"), "employees")
    agent.key.user.groups.add(ensure_reader_group(library.tenant.id, "employees").group)
    assert agent.found(QUESTION)[0] == "private"


def test_nothing_crosses_tenants(library, private):
    library.grant(library.collection_path("staff"), "employees")
    other = Library(ensure_tenant("another shop"))
    assert other.search(QUESTION, reader={"groups": ["employees"]}) == []
    other.call("delete", f"/documents/{private['id']}", 404)
    library.grant(library.collection_path("staff"), other, expect=404)


def test_agents_only_read_and_see_no_drafts(library, agent):
    library.publish("sale", "Nothing on offer", title="Offers")
    draft = library.publish("sale", "Half price on Monday", title="Secret sale", publish=False)
    library.publish("unborn", "Not yet", publish=False)
    assert [each["title"] for each in agent.get("/documents")["results"]] == ["Offers"]
    assert len(agent.get(f"/documents/{draft['id']}/versions")["results"]) == 1
    agent.version(draft, 404)
    library.grant(f"/documents/{draft['id']}", agent, "publish")
    agent.send("sale", "Free!", 403)
    agent.post(f"{version_path(draft)}/publish", 403)
    agent.call("delete", f"/documents/{draft['id']}", 403)


def test_publishing_needs_the_publish_grant(library, private):
    editor, staff = library.with_role("editor"), library.collection_path("staff")
    editor.send("new", "Text", 403, collection="staff", publish=False)
    editor.send("private", "Text", 403, publish=False)
    library.grant(staff, editor, "change")
    editor.send("private", "Capped at 50", 403)
    draft = editor.publish("private", "Capped at 50", publish=False)
    editor.post(f"{version_path(draft)}/publish", 403)
    editor.call("patch", f"/documents/{draft['id']}", 403, collection="default")
    editor.grant(staff, editor, "publish", expect=403)
    library.grant(staff, editor, "publish")
    assert editor.post(f"{version_path(draft)}/publish")["status"] == "live"


def test_an_update_that_names_no_collection_stays_private(library, private, agent):
    library.publish("private", "Goodwill credit is capped at 50")
    assert agent.found(QUESTION) == ["public"]


def test_a_move_changes_who_finds_a_document(library, private, agent):
    library.call("patch", f"/documents/{private['id']}", collection="default")
    assert agent.found("goodwill", mode="keyword") == ["private"]
    library.call("delete", library.collection_path("staff"), 204)
    library.send("private", "Goodwill credit is capped at 50", collection="managers")
    assert agent.found(QUESTION) == ["public"]
    library.call("delete", library.collection_path("managers"), 409)


def test_an_editor_keeps_access_to_a_collection_that_it_creates(library, agent):
    editor = library.with_role("editor")
    editor.publish("rota", "Goodwill rota", collection="team")
    assert (editor.found(QUESTION), agent.found(QUESTION)) == (["rota"], [])
    editor.call("patch", editor.collection_path("team"), is_open=True)
    assert agent.found(QUESTION) == ["rota"]


def test_who_can_see_this(library, private, agent):
    system = Actor.system(library.tenant.id)
    ada = create_staff(actor=system, username="ada", password="x", roles=["Editor"])
    document = get_document(actor=system, document_id=private["id"])
    role = grants.Grantee("role", "Editor")
    grants.set_grant(actor=system, target=document.collection, grantee=role, level=Level.PUBLISH)

    seen = grants.audience(actor=system, document=document)
    assert dict(seen.accounts) == {library.key.user: Level.PUBLISH, ada: Level.CHANGE}
    assert grants.Grant(role, Level.PUBLISH, inherited=True) in seen.grants
    with tenant_transaction(library.tenant.id):
        assert ada.has_perm("knowledge.view_collection", document.collection)
    with pytest.raises(Forbidden):
        save_document(
            actor=actor_for_staff(ada), external_id="private", submission=Submission("50")
        )


def test_a_draft_can_be_searched_as_a_chosen_audience(library, private, agent):
    library.publish("private", "Goodwill credit is capped at 50", publish=False)

    def preview(actor, audience=None):
        found = preview_context(
            actor=actor,
            document_id=private["id"],
            number=2,
            ask=Ask("What is goodwill credit capped at?"),
            audience=audience or actor,
        )
        return [hit.text for hit in found.knowledge if "capped" in hit.text]

    assert preview(library.actor) == ["Goodwill credit is capped at 50"]
    assert preview(library.actor, agent.actor) == []
    with pytest.raises(NotFound):
        preview(agent.actor)


def test_a_reader_group_opens_its_documents_to_members_until_they_leave(
    library, private, agent, system
):
    group = f"/reader-groups/{library.post('/reader-groups', 201, name='employees')['id']}"
    library.grant(f"/documents/{private['id']}", "employees")
    eve = create_staff(actor=system, username="eve", password="x", roles=["Editor"])
    key, user = {"type": "key", "name": str(agent.key.id)}, {"type": "user", "name": "eve"}
    assert "private" not in agent.found(QUESTION)

    for account in (key, key, user):
        library.post(f"{group}/members", 204, **account)
    assert library.get(f"{group}/members")["results"] == [key, user]
    assert "private" in agent.found(QUESTION)
    assert get_document(actor=actor_for_staff(eve), document_id=private["id"])

    library.post(f"{group}/members", 204, **key, member=False)
    assert "private" not in agent.found(QUESTION)
    stranger = Library(ensure_tenant("other"))
    library.post(f"{group}/members", 404, type="key", name=str(stranger.key.id))
    library.post(f"{group}/members", 400, type="role", name="Editor")
    library.call("delete", group, 204)
    assert library.get("/reader-groups")["results"] == []
