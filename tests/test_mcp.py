import asyncio
from datetime import date

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from support.samples import TOKEN, TOKEN_VALUE, kb, note
from support.world import FUSTY, tree


def test_an_agent_can_search_read_and_list_but_not_write_or_look_elsewhere(world):
    notes = (
        note("a", "component", "needle", last_verified="2026-01-01"),
        note("b", body="needle", lifecycle="archived"),
    )
    project, private = world.project(kb(*notes)), world.project(kb(note("secret", body="needle")), "private")
    world.watch(kb(note("watched", body="needle")), "other")
    (hidden,) = world.json("search", "needle", private)["results"]
    before = tree(project)

    async def converse():
        server = StdioServerParameters(command=FUSTY, args=["mcp"], env=world.env, cwd=project)
        with open(world.folder / "mcp.err", "w") as errors:
            async with stdio_client(server, errors) as streams, ClientSession(*streams) as session:
                await session.initialize()

                async def call(name, **arguments):
                    return (await session.call_tool(name, arguments)).structured_content

                tools = (await session.list_tools()).tools
                assert len(tools) == 4
                assert all(tool.annotations.read_only_hint for tool in tools)
                (found,) = (await call("search", query="needle"))["results"]
                assert (found["lifecycle"], found["age_days"]) == ("active", (date.today() - date(2026, 1, 1)).days)
                wide = await call("search", query="needle", include_archived=True, all_projects=True)
                assert {result["title"] for result in wide["results"]} == {"a", "b", "watched"}
                assert (await call("read_entry", id=found["id"]))["text"] == notes[0].rstrip("\n")
                assert (await session.call_tool("read_entry", {"id": hidden["id"], "root": hidden["root"]})).is_error
                assert (await call("search", query="where is the needle kept"))["results"] == []
                (nearest,) = (await call("search", query="where is the needle kept", partial=True))["results"]
                assert (nearest["id"], nearest["partial"]) == (found["id"], True)
                assert [finding["check"] for finding in (await call("list_findings"))["findings"]] == ["unverified"]
                assert {s["key"]: s["count"] for s in (await call("audit_worksheet"))["sections"]}["stale"] == 1

    asyncio.run(converse())
    assert tree(project) == before


def test_no_tool_shows_a_credential(world):
    project = world.project(kb(note("a", "component", f"needle {TOKEN}", title=TOKEN, last_verified="2020-01-01")))

    async def converse():
        server = StdioServerParameters(command=FUSTY, args=["mcp"], env=world.env, cwd=project)
        with open(world.folder / "mcp.err", "w") as errors:
            async with stdio_client(server, errors) as streams, ClientSession(*streams) as session:
                await session.initialize()
                found = await session.call_tool("search", {"query": "needle"})
                entry = await session.call_tool("read_entry", {"id": found.structured_content["results"][0]["id"]})
                findings = await session.call_tool("list_findings")
                return found, entry, findings, await session.call_tool("audit_worksheet")

    found, entry, findings, worksheet = asyncio.run(converse())
    assert "needle ghp_****" in entry.structured_content["text"]
    assert TOKEN_VALUE not in repr((found, entry, findings, worksheet))


def test_long_results_come_in_pages_that_add_up_to_the_whole_even_in_a_sandbox(world):
    links = "".join(f"- [part {number}](missing/part-{number}.md)\n" for number in range(190))
    decisions = "# Decisions\n\n## The needle\n\n" + "It is long.\n" * 5000
    project = world.watch({"CLAUDE.md": f"# App\n\n{links}", "DECISIONS.md": decisions})
    world.mount("--bind", "-o", "ro", world.home, world.home)

    async def converse():
        command, *arguments = world.inside([FUSTY, "mcp"], project)
        server = StdioServerParameters(command=command, args=arguments, env=world.env, cwd=project)
        with open(world.folder / "mcp.err", "w") as errors:
            async with stdio_client(server, errors) as streams, ClientSession(*streams) as session:
                await session.initialize()

                async def whole_and_pages(name, **arguments):
                    whole = (await session.call_tool(name, arguments)).structured_content
                    assert next(iter(whole)) == "note"
                    pages = []
                    while not pages or len(pages) < pages[0]["pages"]:
                        result = await session.call_tool(name, arguments | {"page": len(pages) + 1})
                        assert len(result.content[0].text) < 30_000
                        pages.append(result.structured_content)
                    assert (await session.call_tool(name, arguments | {"page": len(pages) + 1})).is_error
                    return whole, pages

                def items(sheet):
                    return [item for section in sheet["sections"] for item in section["items"]]

                whole, pages = await whole_and_pages("list_findings")
                assert [finding for page in pages for finding in page["findings"]] == whole["findings"]
                whole, pages = await whole_and_pages("audit_worksheet")
                assert [item for page in pages for item in items(page)] == items(whole)
                found = await session.call_tool("search", {"query": "needle", "page": 1})
                whole, pages = await whole_and_pages("read_entry", id=found.structured_content["results"][0]["id"])
                assert "".join(page["text"] for page in pages) == whole["text"]

    asyncio.run(converse())
