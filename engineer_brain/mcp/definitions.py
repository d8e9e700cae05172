"""What a server offers: tools, which are made from the table of verbs, and resources."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Concatenate, Generic, Protocol, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from engineer_brain.core.errors import InputError
from engineer_brain.core.records.serialization import to_dict
from engineer_brain.core.text.wording import did_you_mean, excerpt
from engineer_brain.core.warnings import collect_warnings, with_warnings
from engineer_brain.mcp.budget import DEFAULT_BUDGET, SMALLEST_BUDGET, Document, fit
from engineer_brain.operations.parameters import REQUIRED, Parameter
from engineer_brain.operations.verbs import AsTool, Values, Verb, VerbContext

Context = TypeVar("Context")
"""What a server gives to each of its tools and resources, such as the workspace that it answers for."""
_Context_contra = TypeVar("_Context_contra", contravariant=True)
Model = TypeVar("Model", bound=BaseModel)

_Budget = Annotated[int, Field(ge=SMALLEST_BUDGET, description="The most tokens that the reply may take.")]


class ServedTool(Protocol[_Context_contra]):
    """What a server needs of a tool. `Tool` says what each member means."""

    @property
    def name(self) -> str: ...
    @property
    def description(self) -> str: ...
    @property
    def effect(self) -> str: ...
    @property
    def arguments(self) -> type[BaseModel]: ...
    def call(self, context: _Context_contra, given: Mapping[str, Any], /) -> Document: ...


@dataclass(frozen=True)
class Reply:
    """What a tool answers, before it is fitted to the budget."""

    record: object
    """The operation's result, which `--json` prints."""
    text: str | None = None
    """The same result, ready to paste."""
    budget: int | None = None
    """The most tokens to send if the call names none, in place of the default."""


def run_verb(verb: Verb, context: VerbContext, values: Values) -> Reply:
    """Run a verb's operation as the command line does, and return its result, with the text if its tool has one."""
    result = verb.call(context, values)
    if isinstance(verb.tool, AsTool) and verb.tool.with_text:
        return Reply(result, verb.render(context, result, values))
    return Reply(result)


@dataclass(frozen=True)
class Tool(Generic[Context]):
    """A verb as an assistant sees and calls it."""

    verb: Verb
    offer: AsTool
    function: Callable[Concatenate[Context, ...], Reply]
    """Gets the server's context, and by keyword each parameter that `offer` names."""

    @property
    def name(self) -> str:
        return self.verb.name.replace(" ", "_").replace("-", "_")

    @property
    def description(self) -> str:
        return self.offer.description

    @property
    def effect(self) -> str:
        return self.offer.effect

    @cached_property
    def arguments(self) -> type[BaseModel]:
        """The model that checks a call, and that gives the input schema."""
        fields: dict[str, Any] = {name: _field(parameter) for name, parameter in self._parameters.items()}
        fields["budget"] = (_Budget, DEFAULT_BUDGET)
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)

    def call(self, context: Context, given: Mapping[str, Any]) -> Document:
        """Check an assistant's arguments, run the tool, and return its reply within the budget."""
        arguments = self._check(given)
        values = {parameter.name: arguments[name] for name, parameter in self._parameters.items()}
        with collect_warnings():
            reply = self.function(context, **values)
            document = to_dict(with_warnings(reply.record))
        if reply.text is not None:
            document = {"text": reply.text, **document}
        budget = arguments["budget"]
        if reply.budget and given.get("budget") is None:
            budget = reply.budget
        return fit(document, budget, self.offer.trim)

    @cached_property
    def _parameters(self) -> dict[str, Parameter]:
        """The verb's parameters that an assistant may give, by the names that it knows them by."""
        declared = {parameter.tool_name: parameter for parameter in self.verb.parameters}
        for name in self.offer.arguments:
            if name not in declared:
                raise ValueError(f"The tool {self.name} offers '{name}', but its verb has only {', '.join(declared)}.")
        return {name: declared[name] for name in self.offer.arguments}

    def _check(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Return all the arguments, converted and with their defaults. A wrong one raises `InputError`."""
        known = self.arguments.model_fields
        for name in given:
            if name not in known:
                message = f"{self.name} has no argument '{excerpt(name, 60)}'."
                raise InputError(message, did_you_mean(name, known) + _takes(self.name, self.arguments))
        return dict(parse_arguments(self.name, self.arguments, given))


@dataclass(frozen=True)
class Resource(Generic[Context]):
    """A text that an assistant can read."""

    uri: str
    function: Callable[[Context], str]
    """Returns Markdown. Its name and docstring are the resource's name and description."""


def parse_arguments(tool: str, model: type[Model], given: Mapping[str, Any]) -> Model:
    """Return a call's arguments, converted and with their defaults. A wrong one raises `InputError`."""
    # Some models send null for every argument that they have no use for.
    without_nulls = {name: value for name, value in given.items() if value is not None}
    try:
        return model.model_validate(without_nulls)
    except ValidationError as error:
        raise InputError(_faults_text(error), f"Correct the call. {_takes(tool, model)}") from error


def _takes(tool: str, model: type[BaseModel]) -> str:
    return f"{tool} takes {', '.join(model.model_fields)}."


def _field(parameter: Parameter) -> tuple[Any, Any]:
    """Return a parameter as the type and default of a pydantic field."""
    marker = parameter.marker
    rules: dict[str, Any] = {"ge": marker.min, "le": marker.max, **(marker.tool_rules or {})}
    field = Field(description=marker.tool_help or marker.help, **rules)
    default = ... if parameter.default is REQUIRED else parameter.default
    return Annotated[parameter.type, field], default


def _faults_text(error: ValidationError) -> str:
    """Return a sentence for each wrong argument. Several items of a list with the same fault give one."""
    sentences = []
    for fault in error.errors():
        name = fault["loc"][0] if fault["loc"] else ""
        sentences.append(f"{name}: {fault['msg']}.")
    return " ".join(dict.fromkeys(sentences))
