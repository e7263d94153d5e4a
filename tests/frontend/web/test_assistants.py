"""`/api/page`, and the MCP tools through the SDK's own client."""

import asyncio
import json
import os
import subprocess
import sys

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from frontend.search.page_text import PART_SIZE
from scrapy_project.extraction import extract
from tests.frontend.web.conftest import COMET, NOTES
from tests.frontend.web.serving import ORBWEB, serving
from tests.publishing import publish_pages

TOKEN = {"authorization": "Bearer sesame"}
LINES = [f"Chapter {number}" if number % 50 == 0 else f"Line {number} of a saga." for number in range(2000)]
SAGA = {
    "url": "https://sky.test/saga",
    "text": "\n".join([*LINES, "x" * 30_000]),
    "headings": [{"text": LINES[line], "level": 2, "line": line} for line in range(0, 2000, 50)],
    "anchors": [{"fragment": f"c{line}", "line": line} for line in range(0, 2000, 50)],
}
FEAST = {
    "url": "https://sky.test/feast",
    "title": "Turnip feast",
    "date": "2026-03-15",
    "text": "Turnips\nEat turnips.\nFor members only.",
    "headings": [{"text": "Turnips", "level": 1, "line": 0}],
    "anchors": [{"fragment": "turnips", "line": 0}],
    "no_snippet": [[2, 3]],
}
CODE = "if open:\n    enter()\n\nleave()"
HOURS = f"""<nav>Menu</nav><main><pre>{CODE}</pre><table><tr><th></th><th>Opens</th></tr>
<tr><td>Monday</td><td><p>9 am</p><p>sharp</p></td></tr></table><p>Welcome.</p></main>"""


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    """The rules come after the build, so the index and the records still hold what they block."""
    folder = tmp_path_factory.mktemp("assistants")
    hours = extract("https://sky.test/hours", HOURS.encode(), "text/html").page
    output = publish_pages(folder, [*NOTES, COMET, SAGA, FEAST, hours])
    lists = {"urls": "library.test", "words": "turnip", "pins": f"lantern = {COMET['url']}"}
    for kind, entry in lists.items():
        (folder / f"blacklists/{kind}.txt").write_text(f"{entry}\n")
    return output


@pytest.fixture(scope="module")
def client(output):
    with serving(output, token="sesame", public_url="https://a.test/find/", query_seconds=30) as client:
        client.headers.update(TOKEN)
        yield client


def page(client, url, **more):
    return client.get("/api/page", params={"url": url, **more})


def test_a_page_has_its_main_text_and_sections(client):
    text = COMET["text"].removeprefix("Home Contact\n")
    assert page(client, "sky.test/comet/?utm_source=x#tails").json() == {
        "url": COMET["url"],
        "title": "Comets",
        "date": None,
        "lang": "",
        "text": text,
        "sections": [
            {"title": "Comets", "url": COMET["url"], "start": 0},
            {"title": "Tails", "url": COMET["url"] + "#tails", "start": text.index("Tails")},
        ],
        "part": 1,
        "parts": 1,
    }


def test_code_keeps_its_lines_and_a_table_its_rows(client):
    assert page(client, "sky.test/hours").json()["text"] == f"{CODE}\n | Opens\nMonday | 9 am sharp\nWelcome."


def test_a_page_obeys_the_blacklists(client):
    feast = page(client, FEAST["url"])
    assert (feast.json()["text"], feast.json()["date"]) == ("***\nEat ***.", "2026-03-15")
    assert "turnip" not in feast.text.lower()
    blocked, unknown = page(client, "https://library.test/5.html"), page(client, "https://sky.test/none")
    assert (blocked.status_code, blocked.json()) == (404, unknown.json())
    assert page(client, "").status_code == page(client, SAGA["url"], part=99).status_code == 400


def test_the_parts_of_a_long_page_make_up_the_whole(client):
    whole, count = page(client, SAGA["url"]).json(), page(client, SAGA["url"], part=1).json()["parts"]
    parts = [page(client, SAGA["url"], part=number).json() for number in range(1, count + 1)]
    assert "".join(part["text"] for part in parts) == whole["text"] == SAGA["text"]
    assert max(len(part["text"]) for part in parts) == PART_SIZE and parts[0]["text"].endswith("\n")
    found = [
        part["text"][section["start"] :].split("\n")[0] for part in parts for section in part["sections"]
    ]
    assert found == LINES[::50]


async def use_the_tools(assistant):
    async def call(tool, **arguments):
        result = await assistant.call_tool(tool, arguments)
        if result.is_error:
            return result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    tools = (await assistant.list_tools()).tools
    described = {
        tool.name: (tool.annotations.read_only_hint, tool.input_schema["required"]) for tool in tools
    }
    assert described == {"search": (True, ["query"]), "read": (True, ["url"])}
    found = await call("search", query="lantern")
    assert (found["total"], len(found["results"])) == (37, 8)
    assert found["results"][0]["url"] == COMET["url"] and "recommends" in found["results"][0]["note"]
    [hit] = (await call("search", query='"chapter 1900"'))["results"]
    part = await call("read", url=hit["section_url"])
    assert "Chapter 1900" in part["text"] and part["part"] > 1 and len(part["text"]) <= PART_SIZE
    assert (await call("read", url=hit["url"]))["text"].startswith("Chapter 0")
    assert "No page is stored" in await call("read", url="https://library.test/5.html")
    assert "not a date" in await call("search", query="lantern after:soon")
    assert "20" in await call("search", query="lantern", limit=21)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_assistant_works_over_http_under_a_sub_path(client, mode):
    async def connect():
        async with httpx2.AsyncClient(headers=TOKEN, trust_env=False, timeout=60) as http:
            transport = streamable_http_client(str(client.base_url.join("find/mcp")), http_client=http)
            async with Client(transport, mode=mode) as assistant:
                await use_the_tools(assistant)

    asyncio.run(connect())


def test_a_call_needs_the_token_and_no_session(client):
    call = {"name": "search", "arguments": {"query": "comets"}}
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}

    def post(**headers):
        return client.post(
            "/mcp", json=body, headers={"accept": "application/json, text/event-stream", **headers}
        )

    assert COMET["url"] in post().text and "mcp-session-id" not in post().headers
    assert post(authorization="Bearer wrong").json()["error"]["code"] == 401
    assert post(origin="https://other.test").status_code == 403
    assert client.get("/api/page?url=sky.test/comet", headers={"authorization": ""}).status_code == 401
    call["arguments"]["query"] = "x" * 100_000
    assert post().status_code == 413


def test_an_assistant_works_over_standard_input_and_output(output):
    async def connect():
        arguments = [*ORBWEB[1:], "mcp", "--output", str(output)]
        command = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        async with Client(command) as assistant:
            await use_the_tools(assistant)

    asyncio.run(connect())


def test_a_server_does_not_load_the_sdk_before_it_is_used():
    check = "import sys, frontend.web.worker; sys.exit('mcp' in sys.modules or 'pydantic' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
