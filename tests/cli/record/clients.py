"""Asks its gateway once with each client, and prints what came back. The gateway is a default in its code."""

import asyncio
import json
import os
import sys
import urllib.request

import aiohttp
import httpx
import httpx2
import requests
import websockets.sync.client

BASE = os.getenv("OPENAI_BASE_URL", sys.argv[1])
URL = f"{BASE}/chat/completions?key=SECRET-query"
# As a `.env` loader would.
os.environ["SHOP_API_KEY"] = "SECRET-loaded"
HEADERS = {"Authorization": "Bearer SECRET-header", "Content-Type": "application/json"}


def body(client):
    message = {"role": "user", "content": "SECRET-query SECRET-loaded SECRET-header é"}
    return json.dumps({"model": "gpt-4.1", "messages": [message], "user": client}).encode()


async def with_httpx2():
    async with httpx2.AsyncClient() as client:
        return (await client.post(URL, content=body("httpx2"), headers=HEADERS)).text


async def with_aiohttp():
    async with aiohttp.ClientSession() as session:
        return await (await session.post(URL, data=body("aiohttp"), headers=HEADERS)).text()


def ask():
    for client in (
        lambda: httpx.post(URL, content=body("httpx"), headers=HEADERS).text,
        lambda: asyncio.run(with_httpx2()),
        lambda: asyncio.run(with_aiohttp()),
        lambda: requests.post(URL, data=body("requests"), headers=HEADERS).text,
        lambda: urllib.request.urlopen(urllib.request.Request(URL, body("urllib"), HEADERS)).read().decode(),
    ):
        try:
            print(client().strip())
        except Exception:
            print("failed")


async def open_with_aiohttp():
    async with aiohttp.ClientSession() as session, session.ws_connect(f"{BASE}/realtime"):
        pass


def do_what_is_not_logged():
    asyncio.run(open_with_aiohttp())
    with websockets.sync.client.connect(f"{BASE.replace('http', 'ws', 1)}/realtime", proxy=None):
        pass
    httpx.post(f"{BASE}/completions", json={"model": "old", "prompt": "Once"})
    httpx.post(f"{BASE}/messages", json={"to": "a customer"})


globals()[sys.argv[2]]()
