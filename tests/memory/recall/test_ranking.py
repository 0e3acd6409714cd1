from uuid import uuid4

from core.isolation import all_subjects_transaction
from memory.entities.mentions import record_entities
from memory.models import EntityAlias
from tests.memory.recall.stored import ago

SMALL_TALK = ["Nice weather today", "The bus was late again", "I watched a film about whales"]


def test_the_exact_text_ranks_first_and_an_unrelated_query_finds_nothing_relevant(ada, search):
    things = ["tea", "jazz", "cycling", "sushi", "chess", "linen"]
    for verb in ("Likes", "Dislikes", "Collects books on", "Teaches", "Blogs about"):
        for thing in things:
            ada.memory(f"{verb} {thing}")
    best = search("Teaches chess")[0]
    assert (best["text"], best["relevant"]) == ("Teaches chess", True)
    assert not any(result["relevant"] for result in search("What is the boiler's pressure?"))


def test_an_answer_is_found_through_the_question_before_it(ada, search):
    ada.chat(*SMALL_TALK)
    ada.chat(("assistant", "What is your dog called?"), "Biscuit")
    best = search("What is my dog called?")[0]
    assert (best["text"], best["relevant"]) == ("Biscuit", True)
    assert "answers a question" in best["reason"]


def test_the_speaker_whom_the_query_names_comes_first(ada, texts):
    ada.chat(("user", "I took up the cello", "Ines"), ("user", "I took up the oboe", "Omar"))
    assert texts("Which instrument did Omar take up?")[0] == "I took up the oboe"
    assert texts("Which instrument did Ines take up?")[0] == "I took up the cello"


def test_the_period_that_the_query_names_counts_from_asked_at(ada, texts):
    ada.chat("I cooked a curry", days_ago=1)
    ada.chat("I cooked a risotto", days_ago=61)
    assert texts("What did I cook yesterday?")[0] == "I cooked a curry"
    then = texts("What did I cook yesterday?", asked_at=ago(60).isoformat())
    assert then == ["I cooked a risotto", "I cooked a curry"]


def test_the_assistant_comes_first_only_when_asked_about(ada, search):
    ada.chat("I like crime novels", ("assistant", "Try the crime novel Snow Harbour"))
    assert search("Which novels do I like?")[0]["role"] == "user"
    assert search("Which crime novel did you suggest?")[0]["role"] == "assistant"


def test_the_end_of_a_long_message_is_found_and_quoted_at_its_offsets(ada, search):
    filler = "The meeting went over the usual agenda in the usual order. " * 300
    for role, ending in (("user", "My locker is number 4471."), ("assistant", "Use valve ZX-9.")):
        [message] = ada.chat((role, filler + ending))
        [quote] = search(ending)[0]["evidence"]
        assert ending in quote["quote"]
        assert message.content[quote["start"] : quote["end"]] == quote["quote"]


def test_a_sure_and_fresh_memory_beats_a_doubtful_or_faded_twin(ada, search):
    doubtful = ada.memory("Prefers aisle seats", confidence=0.4)
    faded = ada.memory("Prefers aisle seats", days_ago=700)
    fresh = ada.memory("Prefers aisle seats")
    ranked = [result["id"] for result in search("seat")]
    assert ranked == [str(memory.id) for memory in (fresh, faded, doubtful)]


def test_keyword_mode_needs_a_shared_word_and_vector_mode_does_not(ada, texts):
    ada.chat("My spaniel is poorly", *SMALL_TALK)
    assert texts("sick dog", mode="keyword") == []
    assert texts("spaniel", mode="keyword") == ["My spaniel is poorly"]
    assert texts("sick dog", mode="vector")[0] == "My spaniel is poorly"


def test_other_languages_are_found(ada, texts):
    ada.chat("Bitte schicken Sie Rechnungen nur per Post.", "我的货车是绿色的", *SMALL_TALK)
    assert "Rechnungen" in texts("Wie sollen Rechnungen verschickt werden?")[0]
    assert texts("货车是什么颜色")[0] == "我的货车是绿色的"


def test_a_query_without_a_topic_gets_the_latest_conversation(ada, search):
    ada.chat("We talked the last time about gutters", days_ago=90)
    ada.chat("The fridge hums at night", days_ago=2)
    best = search("What did we talk about last time?")[0]
    assert (best["text"], best["relevant"]) == ("The fridge hums at night", True)


def test_odd_queries_are_answered(ada, texts):
    ada.chat("?!", "the")
    for query in ("the", "?", "%s %(x)s", " ".join(f"w{n}" for n in range(3000)), "999 years ago"):
        assert len(texts(query)) == 2
    assert len(texts("999 years ago", asked_at="1900-01-01T00:00:00Z")) == 2
    assert len(texts("999 years ago, last 999 years", asked_at="9000-12-31T00:00:00Z")) == 2


def test_an_entity_is_found_and_filtered_by_its_alias(ada, texts):
    about, _ = ada.memory("Robert fixes the roof"), ada.memory("Dad's army is a good show")
    with all_subjects_transaction(ada.tenant_id):
        record_entities(about, ["Robert"])
        entity = uuid4()
        for name in ("Robert", "Bobby"):
            EntityAlias.objects.create(
                entity=entity, name=name, key=name.lower(), given=True, **ada.owner
            )
    assert texts("Is Bobby any good?")[0] == about.text
    for op, expected in (("eq", [about.text]), ("ne", ["Dad's army is a good show"])):
        assert texts("good", filters={"key": "entity", "op": op, "value": "Bobby"}) == expected
