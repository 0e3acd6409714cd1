from typing import Any

from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from core.actors import Actor
from core.keys import BadKey, authenticate


def actor_from_header(authorization: str) -> Actor:
    scheme, _, secret = authorization.strip().partition(" ")
    if scheme.lower() != "bearer" or not secret:
        raise BadKey("Send an API key in the header `Authorization: Bearer KEY`.")
    return authenticate(secret.strip())


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Actor]:
        return None, actor_from_header(request.META.get("HTTP_AUTHORIZATION", ""))
