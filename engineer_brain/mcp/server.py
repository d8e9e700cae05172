"""Makes an MCP server from any lists of tools and resources."""

import inspect
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

import anyio
from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp.server.lowlevel import Server

from engineer_brain.core.crash import explain_error
from engineer_brain.core.errors import BrainError, InputError
from engineer_brain.core.text.escaping import replace_surrogates
from engineer_brain.core.text.wording import did_you_mean, excerpt
from engineer_brain.core.version import __version__
from engineer_brain.mcp.budget import encode
from engineer_brain.mcp.definitions import Context, Resource, ServedTool
from engineer_brain.notes.privacy import private_notes

Request: TypeAlias = ServerRequestContext[Any]
Offered = TypeVar("Offered")

LARGEST_CALL = 10**6  # characters of JSON in a call's arguments
_MARKDOWN = "text/markdown"
_LONGEST_ERROR = 400  # for cause and fix each, so that both fit the smallest budget


def _error_text(error: BrainError) -> str:
    cause = excerpt(error.message, _LONGEST_ERROR)
    fix = excerpt(error.fix, _LONGEST_ERROR)
    return replace_surrogates(f"error: {cause}\nfix: {fix}")


def build_server(
    name: str,
    instructions: str,
    tools: Sequence[ServedTool[Context]],
    resources: Sequence[Resource[Context]],
    *,
    context: Callable[[Request], Context],
    error_text: Callable[[BrainError], str] = _error_text,
) -> Server[Any]:
    """Return a server that offers these tools and resources.

    `context` makes each call's first argument, and `error_text` words a tool's failure.
    """
    handlers = _Handlers(name, tools, resources, context, error_text)
    return Server(
        name,
        version=__version__,
        instructions=instructions,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=handlers.list_resources,
        on_list_resource_templates=handlers.list_templates,
        on_read_resource=handlers.read_resource,
    )


@dataclass
class _Handlers(Generic[Context]):
    """Answers a client's requests."""

    name: str
    tools: Sequence[ServedTool[Context]]
    resources: Sequence[Resource[Context]]
    context: Callable[[Request], Context]
    error_text: Callable[[BrainError], str]

    def __post_init__(self) -> None:
        self._listed_tools = list(map(_listed_tool, self.tools))  # this imports every operation, before any call

    async def list_tools(self, request: Request, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=self._listed_tools)

    async def call_tool(self, request: Request, params: types.CallToolRequestParams) -> types.CallToolResult:
        tool = _find("tool", params.name, {tool.name: tool for tool in self.tools})
        arguments = params.arguments or {}
        try:
            if len(json.dumps(arguments, ensure_ascii=False)) > LARGEST_CALL:
                raise InputError(f"A call's arguments can have {LARGEST_CALL:,} characters.", "Send less at a time.")
            text = await self._in_thread(
                lambda: encode(tool.call(self.context(request), arguments)), writes=tool.effect != "reads"
            )
        except BrainError as error:
            return types.CallToolResult(content=[types.TextContent(text=self.error_text(error))], is_error=True)
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=False)

    async def list_resources(self, request: Request, params: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[_listed_resource(resource) for resource in self.resources])

    async def list_templates(self, request: Request, params: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def read_resource(
        self, request: Request, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        resource = _find("resource", params.uri, {resource.uri: resource for resource in self.resources})
        try:
            text = await self._in_thread(lambda: replace_surrogates(resource.function(self.context(request))))
        except BrainError as error:
            raise MCPError(types.INTERNAL_ERROR, _error_text(error)) from error
        contents = types.TextResourceContents(uri=resource.uri, mime_type=_MARKDOWN, text=text)
        return types.ReadResourceResult(contents=[contents])

    async def _in_thread(self, work: Callable[[], str], *, writes: bool = False) -> str:
        """Run `work` in a thread, so that other calls go on. A write is seen to its end even if the caller gives up."""
        try:
            with private_notes(shown=False):  # the thread inherits this
                return await anyio.to_thread.run_sync(work, abandon_on_cancel=not writes)
        except BrainError:
            raise
        except Exception as error:
            raise explain_error(self.name, error) from error


def _listed_tool(tool: ServedTool[Any]) -> types.Tool:
    annotations = types.ToolAnnotations(read_only_hint=tool.effect == "reads", destructive_hint=tool.effect == "writes")
    schema = tool.arguments.model_json_schema()
    schema["properties"] = {name: _simplified(field) for name, field in schema["properties"].items()}
    return types.Tool(name=tool.name, description=tool.description, input_schema=schema, annotations=annotations)


def _simplified(field: dict[str, Any]) -> dict[str, Any]:
    """Return an argument's schema without the title and the "or null" that pydantic adds. Every prompt carries it."""
    kinds = [kind for kind in field.get("anyOf", ()) if kind != {"type": "null"}]
    if len(kinds) == 1:
        field = kinds[0] | field | {"anyOf": None}
    return {key: value for key, value in field.items() if key != "title" and value is not None}


def _listed_resource(resource: Resource[Any]) -> types.Resource:
    description = inspect.getdoc(resource.function)
    return types.Resource(
        uri=resource.uri, name=resource.function.__name__, description=description, mime_type=_MARKDOWN
    )


def _find(kind: str, wanted: str, known: dict[str, Offered]) -> Offered:
    """Return the tool or resource of this name, or raise the protocol's error."""
    if wanted in known:
        return known[wanted]
    message = f"There is no {kind} '{excerpt(wanted)}'. {did_you_mean(wanted, known)}"
    raise MCPError(types.INVALID_PARAMS, replace_surrogates(f"{message}The {kind}s are {', '.join(known) or 'none'}."))
