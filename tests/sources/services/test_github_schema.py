"""Our queries, and the stand-in's schema, against the schema that GitHub publishes."""

import graphql
import pytest

from engineer_brain.sources.services.github import queries
from tests.npm import published_file
from tests.sources.services.fake_github import SCHEMA

VERSION = "16.0.0"
QUERIES = {name: text for name, text in vars(queries).items() if isinstance(text, str) and text.startswith("query ")}


@pytest.fixture(scope="session")
def published(pytestconfig):
    file = published_file(pytestconfig, f"@octokit/graphql-schema@{VERSION}", "schema.graphql")
    if not file:
        pytest.skip("GitHub's schema could not be fetched.")
    return graphql.build_schema(file.read_text(encoding="utf-8"), assume_valid=True, no_location=True)


def test_every_query_is_valid(published):
    assert len(QUERIES) >= 8
    texts = [*QUERIES.values(), *(text.replace(queries.TEAM_NAME, "") for text in QUERIES.values())]
    rules = [*graphql.specified_rules, graphql.NoDeprecatedCustomRule]
    assert [error for text in texts for error in graphql.validate(published, graphql.parse(text), rules)] == []
    assert graphql.validate(published, graphql.parse(queries.AUTHORED.replace("changedFiles", "changed")))


def test_the_stand_in_plays_a_true_part_of_the_schema(published):
    def facts(kind):
        yield type(kind).__name__
        yield from getattr(kind, "values", ())
        yield from (member.name for member in getattr(kind, "types", ()))
        for name, field in getattr(kind, "fields", {}).items():
            yield f"{name}: {field.type}"
            yield from (f"{name}({key}: {argument.type})" for key, argument in getattr(field, "args", {}).items())

    invented = {name: set(facts(kind)) - set(facts(published.type_map[name])) for name, kind in SCHEMA.type_map.items()}
    assert {name: extra for name, extra in invented.items() if extra} == {}
