"""Memories of what the agent did often repeat what the person said, and then share its fate.

Everything here runs in the subject's transaction, under their lock.
"""

from collections.abc import Iterator, Sequence

from core.rows import select_rows
from memory.models import Memory
from memory.out_of_use import ONLY_REPEATS, as_last_believed, is_barred
from memory.pipeline.echoes import SECOND_HAND, EchoSearch, every_wording
from memory.text.echoes import Telltales, Vocabulary, echoes_in
from memory.visibility import is_withheld

Status = Memory.Status


def repeating(
    memories: Sequence[Memory], said: Sequence[Telltales], search: EchoSearch
) -> set[Memory]:
    found = set()
    for wording in said:
        if likely := [each for each in memories if any(echoes_in(each.text, wording))]:
            rivals = search.rivals(wording)
            found |= {each for each in likely if any(echoes_in(each.text, wording, rivals=rivals))}
    return found


def changed_repeats(changed: Sequence[Memory]) -> Iterator[tuple[Memory, dict[str, str]]]:
    """After one person's memories changed: each repeat that must follow, with its new status."""
    if not any(m.subject_id and (m.revision > 1 or _concerns_repeats(m)) for m in changed):
        return
    subject_id = changed[0].subject_id
    out_of_use = select_rows(
        Memory,
        "WHERE subject_id = %s AND status NOT IN ('active', 'superseded') AND NOT erasing",
        [subject_id],
        defer=("claim",),
    )
    held = [memory for memory in out_of_use if memory.status_reason == ONLY_REPEATS]
    sources = [m for m in out_of_use if is_withheld(m) and m.status_reason != ONLY_REPEATS]
    if not (held or any(map(is_barred, sources))):
        return
    believed = Memory.objects.filter(
        subject=subject_id, origin__in=SECOND_HAND, status__in=Memory.BELIEVED, erasing=False
    ).exclude(revisions__action="release")
    if not any(map(_may_reach_others, changed)):
        believed = believed.filter(id__in=[memory.id for memory in changed])
    # The caller goes on to use its own instances.
    theirs = {memory.id: memory for memory in changed}
    candidates = [theirs.get(each.id, each) for each in (*believed.defer("claim"), *held)]
    if not candidates:
        return
    heard = Vocabulary(each.text for each in candidates)
    sources = [m for m in sources if m.revision > 1 or heard.may_repeat(m.text, m.value)]
    search, repeated = EchoSearch(subject_id, ()), {each: list[Memory]() for each in candidates}
    for source in sources:
        for repeat in repeating(candidates, every_wording(source), search) - {source}:
            repeated[repeat].append(source)
    for memory, found in repeated.items():
        if values := _following(memory, found):
            yield memory, values


def _concerns_repeats(memory: Memory) -> bool:
    return memory.origin in SECOND_HAND or is_withheld(memory)


def _may_reach_others(memory: Memory) -> bool:
    """It may now be what they repeat, or no longer be what their words stand for."""
    return is_barred(memory) or (memory.revision > 1 and memory.status != Status.SUPERSEDED)


def _following(memory: Memory, repeated: Sequence[Memory]) -> dict[str, str]:
    is_held = memory.status_reason == ONLY_REPEATS
    if not repeated:
        return as_last_believed(memory) if is_held else {}
    if not any(map(is_barred, repeated)):
        return {}
    is_rejected = any(source.status == Status.REJECTED for source in repeated)
    status = Status.REJECTED if is_rejected else Status.CANDIDATE
    return {} if memory.status == status else {"status": status, "status_reason": ONLY_REPEATS}
