"""Template messages from a WeChat official account."""

import asyncio
import re
from datetime import datetime, timedelta

from aiohttp import ClientSession
from msgspec import Struct
from yarl import URL

from core.clock import Clock
from server.outbound.calls import ask
from server.outbound.deliveries import Delivery
from server.outbound.failures import Undelivered, refused
from server.outbound.filling import fill, one_line
from server.outbound.providers import WeChatAccount

# WeChat has the next token ready five minutes before the present one ends.
_RENEW_BEFORE = timedelta(minutes=4)
_BAD_TOKEN = (40001, 40014, 42001)
_PASSING = {
    "-1": timedelta(),
    "45011": timedelta(minutes=1),
    "45009": timedelta(hours=1),
    **{str(code): timedelta() for code in _BAD_TOKEN},
}
# A variable's name is its type and a number, such as `thing3`. These take no ellipsis.
_CUT_AT = {"character_string": 32, "number": 32, "letter": 32, "phone_number": 17, "phrase": 5}
_SHORTENED_TO = {"name": 10}
_USUAL_LENGTH = 20
_WALL_TIME = re.compile(r"(\d{4})-0?(\d+)-0?(\d+) (\d\d:\d\d)")
_MONEY = re.compile(r"([\d.]+) ([A-Z]{3})")


class _Answer(Struct):
    errcode: int
    errmsg: str = ""


class _Grant(Struct):
    access_token: str = ""
    expires_in: int = 0
    errcode: int = 0
    errmsg: str = ""


class WeChat:
    """Uses stable tokens: asking for one leaves those of other nodes and programs valid."""

    def __init__(self, client: ClientSession, account: WeChatAccount, clock: Clock) -> None:
        self._client = client
        self._account = account
        self._clock = clock
        self._api = URL(account.url) / "cgi-bin"
        self._token: tuple[str, datetime] | None = None
        self._asking = asyncio.Lock()

    async def send(self, delivery: Delivery) -> None:
        template_id, variables = fill(self._account.templates, delivery)
        message = {
            "touser": delivery.address,
            "template_id": template_id,
            "client_msg_id": delivery.id,
            "data": {name: {"value": _fitted(name, value)} for name, value in variables.items()},
        }
        answer = await self._post(message)
        if answer.errcode in _BAD_TOKEN:
            answer = await self._post(message)
        if answer.errcode:
            raise refused(answer.errcode, answer.errmsg, _PASSING)

    async def _post(self, message: object) -> _Answer:
        token = await self._good_token()
        url = (self._api / "message/template/send").with_query(access_token=token)
        answer = await ask(self._client, url, message, _Answer)
        if answer.errcode in _BAD_TOKEN and self._token and self._token[0] == token:
            self._token = None
        return _Answer(answer.errcode, answer.errmsg.replace(token, "…"))

    async def _good_token(self) -> str:
        # Lanes that waited here one after another could outlast their leases.
        if self._asking.locked():
            async with self._asking:
                if self._token is None:
                    raise Undelivered("WeChat gave no access token.", retry=True)
                return self._token[0]
        async with self._asking:
            if self._token is None or self._token[1] <= self._clock.now():
                self._token = None
                self._token = await self._ask_for_token()
            return self._token[0]

    async def _ask_for_token(self) -> tuple[str, datetime]:
        asking = {
            "grant_type": "client_credential",
            "appid": self._account.app_id,
            "secret": self._account.secret,
        }
        grant = await ask(self._client, self._api / "stable_token", asking, _Grant)
        if not grant.access_token:
            raise refused(grant.errcode, grant.errmsg, _PASSING)
        lifetime = timedelta(seconds=grant.expires_in)
        return grant.access_token, self._clock.now() + lifetime - _RENEW_BEFORE


def _fitted(name: str, value: str) -> str:
    type = name.rstrip("0123456789")
    if type in ("time", "date") and (time := _WALL_TIME.fullmatch(value)):
        return "{}年{}月{}日 {}".format(*time.groups())
    if type == "amount" and (money := _MONEY.fullmatch(value)):
        # WeChat takes a number with one sign before it or 元 after it, but no currency's code.
        return money[1] + ("元" if money[2] == "CNY" else "")
    if type in _CUT_AT:
        return value[: _CUT_AT[type]]
    return one_line(value, _SHORTENED_TO.get(type, _USUAL_LENGTH))
