from core.isolation import all_subjects_transaction
from core.jobs.queue import enqueue
from memory.recall.indexing import index_messages, prepare_messages, store
from memory.recall.models import Entry, EntryVector
from memory.recall.tasks import REFRESH


def counts(ada):
    with all_subjects_transaction(ada.tenant_id):
        return Entry.objects.count(), EntryVector.objects.count()


def test_with_the_embedder_down_words_are_found_and_vectors_follow(
    ada, api, embedding_endpoint, run_jobs
):
    embedding_endpoint.down = True
    ada.chat("My van is green")
    ada.memory("Has a red van")
    answer = api.post("/memory/search", {"subject": "ada", "query": "van"}).json()
    assert (len(answer["results"]), answer["degraded"]) == (2, ["embedder"])
    assert counts(ada) == (2, 0)
    embedding_endpoint.down = False
    run_jobs()
    assert counts(ada) == (2, 2)


def test_indexing_twice_adds_nothing_and_system_prompts_are_left_out(ada):
    index_messages(ada.chat(("system", "Be brief"), "My van is green"))
    assert counts(ada) == (1, 1)


def test_words_redacted_during_embedding_are_not_indexed(ada, texts):
    [said] = ada.chat("My code word is heron")
    prepared = prepare_messages([said])
    ada.change(said, content="My code word is [redacted]")
    with all_subjects_transaction(ada.tenant_id):
        Entry.objects.all().delete()
        store(prepared)
    assert texts("heron") == []


def test_whole_answers_get_vectors_only_if_the_operator_asks(ada, settings):
    messages = ada.chat(("assistant", " ".join(f"Step {n} is easy." for n in range(200))))
    entries, vectors = counts(ada)
    assert entries > vectors == 1
    settings.KITHBASE_EMBED_WHOLE_ANSWERS = True
    index_messages(messages)
    assert counts(ada) == (entries, entries)


def test_entries_of_an_older_release_answer_until_they_are_rebuilt(ada, texts, run_jobs):
    ada.chat("My van is green")
    ada.memory("Has a red van")
    with all_subjects_transaction(ada.tenant_id):
        Entry.objects.update(version=1)
        enqueue(REFRESH, tenant_id=ada.tenant_id)
    assert len(texts("van")) == 2
    run_jobs()
    with all_subjects_transaction(ada.tenant_id):
        assert not Entry.objects.filter(version=1).exists()
    assert len(texts("van")) == 2
