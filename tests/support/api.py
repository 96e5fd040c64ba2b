"""Calling the HTTP API as another program would."""

import asyncio
import json
import urllib.error
import urllib.request

TOKEN = "the token of a chat bot"


async def post(url, body, token=TOKEN, headers=()):
    """Opens a match. Gives the status and the answer. `body` is bytes, or is sent as JSON."""

    def send():
        sent = body if isinstance(body, bytes) else json.dumps(body).encode()
        bearer = {"Authorization": f"Bearer {token}"} if token else {}
        request = urllib.request.Request(f"{url}/api/matches", sent, bearer | dict(headers))
        try:
            response = urllib.request.urlopen(request, timeout=60)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status, json.loads(response.read())

    return await asyncio.to_thread(send)


async def opened(url, token=TOKEN, **fields):
    status, answer = await post(url, {"countdown_seconds": 0, **fields}, token)
    assert status == 200, answer
    return answer
