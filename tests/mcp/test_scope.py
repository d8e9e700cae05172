import pytest

from engineer_brain.mcp.table import TOOLS


@pytest.fixture
def outside(box):
    """A repository beside the workspace, with the user's commits in it."""
    repo = box.repo("../outside")
    repo.commit("feat: private plans", "plans/secret.py")
    return box.root / "outside"


@pytest.mark.parametrize("way", ["../outside/{}", "api/../../outside/{}", "..\\outside\\{}", " {outside}/{}"])
def test_a_path_outside_is_refused_alike_whether_or_not_it_exists(agent, api, outside, way):
    there, missing = (agent.error("why", topic=way.format(name, outside=outside)) for name in ("plans", "gones"))
    assert there.replace("plans", "gones") == missing
    assert "is outside the workspace" in there


@pytest.mark.parametrize("way", ["api/door/{}", "door/{}", "{work}/api/door/{}", "api/door/../outside/{}"])
def test_a_link_tells_nothing_of_what_is_behind_it(box, agent, api, outside, way):
    (api.path / "door").symlink_to(outside / "plans")
    there, missing = (agent.error("why", topic=way.format(name, work=box.work)) for name in ("secret.py", "absent.py"))
    assert there.replace("secret.py", "absent.py") == missing
    assert "is no skill, area, repository or path" in there


def test_paths_inside_start_at_the_workspace_wherever_the_server_runs(agent, api, outside, monkeypatch):
    monkeypatch.chdir(outside)
    for topic in ("./api/src/billing/total.py", "api/src/../src/billing/total.py", f"{api.path}/src/billing/total.py"):
        (answer,) = agent.call("why", topic=topic)["answers"]
        assert (answer["name"], answer["commits"]) == ("api/src/billing/total.py", 1)
    assert "is no skill" in agent.error("why", topic="plans/secret.py")


def test_no_tool_takes_another_workspace(agent, outside, required):
    for tool in TOOLS:
        error = agent.error(tool.name, **required.get(tool.name, {}), workspace=str(outside))
        assert "has no argument 'workspace'" in error
