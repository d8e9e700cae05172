"""A stand-in for Notion, which enforces its limits, and lets a test act as a person there."""

import re
from copy import deepcopy
from uuid import uuid4

from tests.stand_in import Reply

TOKEN = "a-token-for-notion"
BOT, OWNER, COLLEAGUE = (str(uuid4()) for _ in range(3))
_PEOPLE = {OWNER: ("Sam Sample", "sam@example.com"), COLLEAGUE: ("Robin Reed", "robin@example.com")}
_BLOCK_FIELDS = {"to_do": {"checked"}, "code": {"language"}} | {
    name: set()
    for name in (
        "paragraph",
        "heading_1",
        "heading_2",
        "heading_3",
        "bulleted_list_item",
        "numbered_list_item",
        "quote",
    )
}
_PLAIN = dict.fromkeys(("bold", "italic", "strikethrough", "underline", "code"), False) | {"color": "default"}
_BROKEN_OFF = {"content-length": 99}


class RefusalError(Exception):
    def __init__(self, status, code, message):
        self.reply = Reply({"object": "error", "status": status, "code": code, "message": message}, status)


def require(condition, message):
    if not condition:
        raise RefusalError(400, "validation_error", message)


def text(words):
    return [{"type": "text", "text": {"content": words}}] if words else []


def words_of(pieces):
    return "".join(piece["plain_text"] for piece in pieces)


class FakeNotion:
    def __init__(self, description):
        self._description = description
        self.page = str(uuid4())
        self.pages = {self.page: {"object": "page", "id": self.page, "parent": {}, "in_trash": False}}
        self.children = {self.page: []}
        self.databases, self.sources = {}, {}
        self.log = []
        """Each request's method and path."""
        self.page_size = 100
        self.most_rows = 10_000
        self.before = lambda request: None
        """May return a reply, in place of carrying the request out."""
        self.loses_reply = lambda request: False

    def __call__(self, request):
        self.log.append((request.method, request.path))
        if self._description:
            self._description.check(request)
        if reply := self.before(request):
            return reply
        try:
            answer = self._answer(request)
        except RefusalError as refusal:
            return refusal.reply
        return Reply(iter([]), headers=_BROKEN_OFF) if self.loses_reply(request) else answer

    # What a test sees and does

    @property
    def writes(self):
        return [(method, path) for method, path in self.log if method != "GET" and not path.endswith("/query")]

    def source(self, title):
        (found,) = [source for source in self.sources.values() if source["name"] == title]
        return found

    def rows(self, title):
        """Return each row's values as text, with its id under `page`."""
        rows = []
        for page in self._pages_of(self.source(title)["id"]):
            properties = self._shown(page)["properties"]
            rows.append({name: self._readable(value) for name, value in properties.items()} | {"page": page["id"]})
        return rows

    def row(self, title, words):
        (found,) = [row for row in self.rows(title) if words in row.get("Name", row.get("Task"))]
        return found

    def body(self, row):
        return [words_of(block[block["type"]]["rich_text"]) for block in self.children[row["page"]]]

    def edit(self, row, by=OWNER, **values):
        page = self.pages[row["page"]]
        self._set(page, self._typed(self.sources[page["parent"]["data_source_id"]], values), by)

    def add_row(self, title, by=OWNER, **values):
        source = self.source(title)
        request = {"parent": {"data_source_id": source["id"]}, "properties": self._typed(source, values)}
        return {"page": self.post_pages(request, by=by)["id"]}

    def write(self, row, words, by=OWNER):
        self._append(row["page"], [{"type": "paragraph", "paragraph": {"rich_text": text(words)}}], by)

    def add_database(self, title, properties):
        request = {"parent": {"page_id": self.page}, "title": text(title)}
        return self.post_databases(request | {"initial_data_source": {"properties": properties}})["id"]

    def contents(self):
        """Return all that a reader sees, without Notion's ids."""
        seen = {}
        for source in self.sources.values():
            rows = [row | {"page": self.body(row)} for row in self.rows(source["name"])]
            seen[source["name"]] = sorted(rows, key=str)
        return seen

    def snapshot(self):
        return deepcopy((self.pages, self.children, self.databases, self.sources))

    def restore(self, snapshot):
        self.pages, self.children, self.databases, self.sources = deepcopy(snapshot)

    # The API. A method is named after the request that it serves.

    def get_users_me(self, _):
        return {"object": "user", "id": BOT, "type": "bot", "name": "Brain", "bot": {"owner": {"type": "workspace"}}}

    def get_users(self, query):
        people = []
        for user, (name, email) in _PEOPLE.items():
            people.append({"object": "user", "id": user, "type": "person", "name": name, "person": {"email": email}})
        return self._paged([self.get_users_me(None), *people], query)

    def post_databases(self, body):
        assert body.keys() == {"parent", "title", "initial_data_source"}
        database, source = str(uuid4()), str(uuid4())
        title = words_of(_rich_text(body["title"]))
        self.sources[source] = {"object": "data_source", "id": source, "name": title, "properties": {}}
        self.patch_data_sources(body["initial_data_source"], source)
        self.databases[database] = {"object": "database", "id": database, "data_sources": [{"id": source}]}
        block = {"id": database, "type": "child_database", "child_database": {"title": title}}
        _found(self.children, body["parent"]["page_id"]).append(block)
        return self.databases[database]

    def get_databases(self, _, database):
        return _found(self.databases, database)

    def get_data_sources(self, _, source):
        return _found(self.sources, source)

    def patch_data_sources(self, body, source):
        columns = _found(self.sources, source)["properties"]
        for name, definition in body["properties"].items():
            (kind,) = definition
            columns[name] = {"id": uuid4().hex[:6], "name": name, "type": kind} | deepcopy(definition)
            for option in columns[name][kind].get("options", []):
                option.setdefault("id", option["name"])
        require([column["type"] for column in columns.values()].count("title") == 1, "One title is needed.")
        return self.sources[source]

    def post_data_sources_query(self, body, source):
        pages = self._pages_of(_found(self.sources, source)["id"])
        if condition := body.get("filter"):
            column = self.sources[source]["properties"][condition["property"]]["id"]
            (wants_text,) = [{"is_empty": False, "is_not_empty": True}[name] for name in condition["rich_text"]]
            pages = [page for page in pages if bool(page["values"].get(column)) == wants_text]
        answer = self._paged(pages[: self.most_rows], body)
        if len(pages) > self.most_rows and not answer["has_more"]:
            answer["request_status"] = {"type": "incomplete"}
        return answer | {"results": list(map(self._shown, answer["results"]))}

    def post_pages(self, body, by=BOT):
        _found(self.sources, body["parent"]["data_source_id"])
        page = {"object": "page", "id": str(uuid4()), "parent": body["parent"], "in_trash": False, "values": {}}
        page |= {"created_by": {"id": by}, "created_time": "2026-06-17T07:00:00.000Z"}
        self._set(page, body["properties"], by)
        self.children[page["id"]] = [_block(block, by) for block in body.get("children", [])]
        self.pages[page["id"]] = page
        return self._shown(page)

    def get_pages(self, _, page):
        return _found(self.pages, page)

    def patch_pages(self, body, page_id):
        page = _found(self.pages, page_id)
        require(not page["in_trash"], "Can't edit a page that is in the trash.")
        self._set(page, body.get("properties", {}), BOT)
        page["in_trash"] = body.get("in_trash", False)
        return self._shown(page)

    def get_blocks_children(self, query, page):
        return self._paged(_found(self.children, page), query)

    def patch_blocks_children(self, body, page):
        return {"object": "list", "results": self._append(page, body["children"], BOT)}

    def delete_blocks(self, _, block_id):
        for page, blocks in self.children.items():
            for block in blocks:
                if block["id"] == block_id:
                    blocks.remove(block)
                    self.pages[page]["last_edited_by"] = {"id": BOT}
                    return block
        return _found({}, block_id)

    def _answer(self, request):
        if request.headers["authorization"] != f"Bearer {TOKEN}":
            raise RefusalError(401, "unauthorized", "API token is invalid.")
        assert request.headers["notion-version"] == "2026-03-11"
        require(len(request.body) <= 500_000, "The request is too large.")
        _check_limits(request.json)
        ids = re.findall(r"[0-9a-f-]{36}", request.path)
        words = [word for word in request.path.split("/")[2:] if word not in ids]
        return getattr(self, "_".join([request.method.lower(), *words]))(request.json or request.query, *ids)

    def _readable(self, value):
        if value["type"] != "relation":
            return _as_text(value)
        titles = [self._shown(self.pages[page["id"]])["properties"]["Name"] for page in value["relation"]]
        return ", ".join(sorted(map(_as_text, titles)))

    def _paged(self, results, paging):
        require(int(paging.get("page_size", 100)) <= 100, "page_size is at most 100.")
        start = int(paging.get("start_cursor", 0))
        end = start + min(int(paging.get("page_size", 100)), self.page_size)
        has_more = end < len(results)
        return {"results": results[start:end], "has_more": has_more, "next_cursor": str(end) if has_more else None}

    def _pages_of(self, source):
        pages = [page for page in self.pages.values() if page["parent"].get("data_source_id") == source]
        return [page for page in pages if not page["in_trash"]]

    def _append(self, page, blocks, by):
        added = [_block(block, by) for block in blocks]
        _found(self.children, page).extend(added)
        self.pages[page]["last_edited_by"] = {"id": by}
        return added

    def _set(self, page, properties, by):
        columns = self.sources[page["parent"]["data_source_id"]]["properties"]
        values = {}
        for name, value in properties.items():
            require(name in columns and value.keys() == {columns[name]["type"]}, f"{name} is no such property.")
            (content,) = value.values()
            if "relation" in value:
                related = {page["id"] for page in self._pages_of(columns[name]["relation"]["data_source_id"])}
                require(all(page["id"] in related for page in content), f"{name} has a page of another database.")
                content = content[:25]  # all that it gives back
            elif isinstance(content, list):
                content = _rich_text(content)
            values[columns[name]["id"]] = content
        page["values"] |= values
        page["last_edited_by"] = {"id": by}

    def _shown(self, page):
        properties = {}
        for name, column in self.sources[page["parent"]["data_source_id"]]["properties"].items():
            empty = [] if column["type"] in ("title", "rich_text", "relation") else None
            content = page["values"].get(column["id"], empty)
            properties[name] = {"id": column["id"], "type": column["type"], column["type"]: content}
        return {key: value for key, value in page.items() if key != "values"} | {"properties": properties}

    def _typed(self, source, values):
        properties = {}
        for key, value in values.items():
            name = key.replace("_", " ")
            kind = source["properties"][name]["type"]
            forms = {"title": text(value), "rich_text": text(value), "date": {"start": value}}
            properties[name] = {kind: forms.get(kind, {"name": value} if value else None)}
        return properties


def _found(things, key):
    if key not in things:
        raise RefusalError(404, "object_not_found", f"Could not find {key}.")
    return things[key]


def _check_limits(value):
    """No text or address over 2,000 UTF-16 units, and no array over 100. Flat blocks then stay below 1,000."""
    if isinstance(value, str):
        require(len(value.encode("utf-16-le")) <= 4000, "A text is too long.")
    elif isinstance(value, list):
        require(len(value) <= 100, "An array is too long.")
        for item in value:
            _check_limits(item)
    elif isinstance(value, dict):
        for item in value.values():
            _check_limits(item)


def _rich_text(pieces):
    """Return rich text as Notion gives it back: with all styles named, and like pieces joined."""
    joined = []
    for piece in pieces:
        require(piece.get("annotations", {}).keys() <= _PLAIN.keys(), "No such annotation.")
        link = piece["text"].get("link")
        require(not link or link["url"].startswith(("http://", "https://")), "Invalid URL for link.")
        look = {"type": "text", "annotations": _PLAIN | piece.get("annotations", {}), "href": link and link["url"]}
        words = piece["text"]["content"]
        if joined and look.items() <= joined[-1].items():
            words = joined.pop()["plain_text"] + words
        joined.append(look | {"plain_text": words, "text": {"content": words, "link": link}})
    return joined


def _block(block, by):
    kind = block["type"]
    require(kind in _BLOCK_FIELDS and block[kind].keys() == {"rich_text", *_BLOCK_FIELDS[kind]}, "No such block.")
    content = block[kind] | {"rich_text": _rich_text(block[kind]["rich_text"]), "color": "default"}
    people = {"created_by": {"id": by}, "last_edited_by": {"id": by}}
    return {"id": str(uuid4()), "type": kind, kind: content, "has_children": False} | people


def _as_text(value):
    content = value[value["type"]]
    if isinstance(content, list):
        return words_of(content)
    return next(iter(content.values())) if content else ""
