"""Lists that are asked for in a body. Their `next` address carries the question, encrypted."""

import json
from base64 import urlsafe_b64encode
from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs, urlsplit

from django.conf import settings
from django.utils.crypto import salted_hmac
from rest_framework import serializers
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from core.api.fields import StrictSerializer
from core.api.views import ApiView
from core.errors import Invalid

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


class NextPageQuery(StrictSerializer):
    cursor = serializers.CharField(help_text="Comes with the `next` address.")


def answer_query(
    view: ApiView,
    form: type[serializers.Serializer],
    listing: Callable[[ApiView, dict[str, Any]], Response],
) -> Response:
    """`next` may be followed with GET or POST, and shows a proxy's log nobody's id."""
    if view.request.method == "POST" and "cursor" not in view.request.query_params:
        asked = dict(view.request.data)
    else:
        asked = _opened(view.params(NextPageQuery)["cursor"])
    question = form(data=asked)
    question.is_valid(raise_exception=True)
    response = listing(view, question.validated_data)
    if following := response.data["next"]:
        [position] = parse_qs(urlsplit(following).query)["cursor"]
        sealed = _cipher().encrypt(json.dumps({**asked, "cursor": position}).encode())
        response.data["next"] = replace_query_param(following, "cursor", sealed.decode())
    return response


def _opened(cursor: str) -> dict[str, Any]:
    from cryptography.fernet import InvalidToken

    try:
        return json.loads(_cipher().decrypt(cursor.encode()))
    except InvalidToken:
        raise Invalid("Use the `next` address of the page before.", field="cursor") from None


def _cipher() -> "Fernet":
    from cryptography.fernet import Fernet

    key = salted_hmac("kithbase.cursor.1", "", settings.SECRET_KEY, algorithm="sha256")
    return Fernet(urlsafe_b64encode(key.digest()))
