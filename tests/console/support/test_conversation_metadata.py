from core.isolation import all_subjects_transaction
from memory.models import Conversation
from tests.console.support.shop import url, words


def test_a_conversation_shows_its_metadata_as_text(api, tenant, support):
    metadata = {"ticket": "<b>ZD-7</b>", "tags": ["vip"], "items": 2}
    turns = [{"role": "user", "content": "Hi"}]
    api.post(
        "/messages", {"subject": "a", "conversation": "c", "messages": turns, "metadata": metadata}
    )
    with all_subjects_transaction(tenant.id):
        chat = Conversation.objects.get()
    page = support.get(url("conversation", chat))

    assert b"<dt>ticket</dt><dd>&lt;b&gt;ZD-7&lt;/b&gt;</dd>" in page.content
    assert "vip" in words(page)
