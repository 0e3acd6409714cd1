import pytest

from core.errors import Invalid
from operations.evaluation.documents import read_test_set
from operations.evaluation.files import read_records


def test_an_id_saved_as_a_float_is_the_same_id(tmp_path):
    (tmp_path / "documents").write_text('{"id": 1.0, "content": "Thirty days."}')
    (tmp_path / "queries").write_text('{"query": "Returns?", "relevant": [1]}')
    documents, _ = read_test_set(tmp_path / "documents", tmp_path / "queries")
    assert str(documents[0]["id"]) == "1"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"content": "Days\\u0000"}', "line 1: content: .*NUL"),
        ('{"id": NaN}', "line 1: id: .*finite"),
        ("[", "line 1: expected JSON Lines"),
    ],
)
def test_a_line_that_cannot_be_used_gets_its_cause(tmp_path, line, cause):
    (tmp_path / "records").write_text(line)
    with pytest.raises(Invalid, match=cause):
        read_records(tmp_path / "records")
