"""A self-hosted GitLab on the loopback. `fake_host` shows its use."""

import re
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

from tests.sources.services.fake_host import FakeHost, utc
from tests.stand_in import Reply

NOT_FOUND = Reply({"message": "404 Not found"}, 404)
_CHECKS = {"passing": "success", "failing": "failed", "pending": "running"}
_REVIEWER_STATES = {"approved": "approved", "changes_requested": "requested_changes"}
_ACTION_NAMES = {"approved": "approved", "commented": "commented on", "pushed": "pushed to", "merged": "accepted"}


def asks(ending):
    """For traps: whether a request's path has that ending."""
    return lambda request: request.path.endswith(ending)


def _user(name):
    return name and {"username": name}


def _state(pull):
    return "opened" if pull.state == "open" else pull.state


def _first_asked(pull, who):
    """A reviewer's record is not renewed when they are asked again."""
    return min(map(utc, [pull.asked[who], *(pull.created for name, *_ in pull.reviews if name == who)]))


class FakeGitLab(FakeHost):
    """It never sends `x-total` or `x-total-pages`, as GitLab does not beyond 10,000 records."""

    name = "gitlab"
    token = "sample-gitlab-token"
    variables = ("GITLAB_URL", "GITLAB_TOKEN")

    def __init__(self, web="https://gitlab.example.com"):
        super().__init__(web)
        self.joined = (datetime.now(UTC) - timedelta(days=700)).isoformat()
        self.root = ""
        """The path that it is installed under."""
        self.links_to = self.url
        """The host that its paging links name, or None for no links."""
        self.page_numbers = True
        """Whether it sends `x-next-page`."""
        self.hidden = set()
        """Projects whose events are dropped from a page after it was cut."""
        self.other_events = []

    def serve(self, request):
        if request.headers["private-token"] != self.token:
            return Reply({"message": "401 Unauthorized"}, 401)
        if request.path == f"{self.root}/api/graphql":
            return self._lines(**request.json["variables"])
        match request.path.removeprefix(f"{self.root}/api/v4/").split("/"):
            case ["user"]:
                return {"username": self.user, "created_at": self.joined}
            case ["merge_requests"]:
                return self._merge_requests(request, self.pulls, "created_by_me")
            case ["events"]:
                return self._events(request)
            case ["projects", project, *rest]:
                return self._project(request, self.repositories[int(project) - 1], rest)
        return NOT_FOUND

    def project_id(self, name):
        return self.repositories.index(name) + 1

    def _project(self, request, name, path):
        pulls = {str(pull.number): pull for pull in self.pulls if pull.repository == name}
        match path:
            case []:
                archived = any(pull.archived for pull in pulls.values())
                return {"path_with_namespace": name, "web_url": f"{self.web}/{name}", "archived": archived}
            case ["releases"]:
                own = [each for each in self.releases if each.repository == name and each.published]
                own.sort(key=lambda each: utc(each.published), reverse=True)
                return self._page(request, own, self._release)
            case ["merge_requests"]:
                return self._merge_requests(request, [pulls[iid] for iid in request.lists["iids[]"]], "all")
            case ["merge_requests", iid, *part]:
                return self._part(request, pulls[iid], "/".join(part))
        return NOT_FOUND

    def _part(self, request, pull, part):
        match part:
            case "":
                pipeline = pull.checks and {"status": _CHECKS[pull.checks]}
                count = str(pull.files) if pull.files <= 1000 else "1000+"
                return self._listed(pull) | {"head_pipeline": pipeline, "changes_count": count}
            case "commits":
                return self._page(request, [{"id": each} for each in reversed(pull.commits)])
            case "approvals":
                names = [who for who, said in pull.opinions.items() if said == "approved" and who not in pull.awaited]
                left = max(0, pull.approvals_required - len(names))
                approvers = [{"user": _user(who)} for who in names]
                return {"approved": not left, "approvals_left": left, "approved_by": approvers}
            case "reviewers":
                return self._page(request, [self._reviewer(pull, who) for who in self._reviewers(pull)])
            case "notes":
                notes = [(when, f"requested review from @{who}", True) for who, when in pull.asked.items()]
                notes += [(pull.ready, "marked this merge request as **ready**", True)] if pull.ready else []
                notes += [(when, f"requested review from @{who}", False) for who, _, when in pull.submitted]
                made = [{"created_at": utc(when), "body": body, "system": system} for when, body, system in notes]
                return self._page(request, sorted(made, key=lambda note: note["created_at"], reverse=True))
        return NOT_FOUND

    def _reviewers(self, pull):
        objectors = [who for who, verdict in pull.opinions.items() if verdict == "changes_requested"]
        return list(dict.fromkeys([*pull.asked, *objectors]))

    def _reviewer(self, pull, who):
        state = "unreviewed" if who in pull.awaited else _REVIEWER_STATES.get(pull.opinions.get(who), "reviewed")
        since = _first_asked(pull, who) if who in pull.asked else utc(pull.created)
        return {"user": _user(who), "state": state, "created_at": since}

    def _merge_requests(self, request, pulls, scope):
        given = request.query
        dates = [given[name] for name in ("updated_after", "created_before") if name in given]
        if not all(re.fullmatch(r"[\d-]+T[\d:.]+(Z|[+-]\d\d:\d\d)", each) for each in dates):
            return Reply({"error": "updated_after is invalid"}, 400)  # a bare `+` has become a space
        found = [
            pull
            for pull in pulls
            if (given.get("scope", scope) == "all" or pull.author == self.user)
            and given.get("state", "all") in ("all", _state(pull))
            and given.get("reviewer_username") in (None, *self._reviewers(pull))
            and not (pull.archived and given.get("non_archived") == "true")
            and utc(pull.updated) >= (utc(given.get("updated_after")) or "")
            and utc(pull.created) <= (utc(given.get("created_before")) or "9")
        ]
        return self._page(request, sorted(found, key=lambda pull: utc(pull.created), reverse=True), self._listed)

    def _listed(self, pull):
        project = self.project_id(pull.repository)
        return {
            "id": project * 1_000_000 + pull.number,
            "iid": pull.number,
            "project_id": project,
            "title": pull.title,
            "description": pull.description or None,
            "labels": pull.labels,
            "user_notes_count": pull.comments,
            "state": _state(pull),
            "draft": pull.draft,
            "author": _user(pull.author),
            "reviewers": [_user(who) for who in self._reviewers(pull)],
            "created_at": utc(pull.created),
            "updated_at": utc(pull.updated),
            "merged_at": utc(pull.merged),
            "closed_at": utc(pull.closed),
            "source_branch": pull.branch,
            "sha": pull.commits[-1],
            "merge_commit_sha": pull.merge_commit,
            "squash_commit_sha": None,
            "references": {"short": f"!{pull.number}", "full": f"{pull.repository}!{pull.number}"},
            "web_url": f"{self.web}/{pull.repository}/-/merge_requests/{pull.number}",
        }

    def _release(self, each):
        return {
            "tag_name": each.tag,
            "released_at": utc(each.published),
            "author": _user(each.author),
            "_links": {"self": f"{self.web}/{each.repository}/-/releases/{each.tag}"},
        }

    def _lines(self, project, iid):
        (pull,) = (each for each in self.pulls if (each.repository, str(each.number)) == (project, iid))
        lines = {"additions": pull.additions, "deletions": pull.deletions}
        return {"data": {"project": {"mergeRequest": {"diffStatsSummary": lines}}}}

    def event(self, repository, who, action, when, **more):
        made = {"author_username": who, "action_name": _ACTION_NAMES[action], "created_at": utc(when)}
        return {"project_id": self.project_id(repository), **made, **more}

    def _all_events(self):
        yield from self.other_events
        for each in self.releases:
            yield self.event(each.repository, self.user, "pushed", each.committed or each.published or self.joined)
        for pull in self.pulls:
            yield self.event(pull.repository, pull.author, "pushed", pull.created)
            if pull.merged:
                yield self.event(pull.repository, self.user, "merged", pull.merged, target_iid=pull.number)
            for who, verdict, when in pull.submitted:
                if verdict == "approved":
                    yield self.event(pull.repository, who, "approved", when, target_iid=pull.number)
                else:
                    note = {"noteable_type": "MergeRequest", "noteable_iid": pull.number, "system": False}
                    yield self.event(pull.repository, who, "commented", when, target_iid=987654, note=note)

    def _events(self, request):
        given = request.query
        found = [
            event
            for event in self._all_events()
            if (given.get("scope") == "all" or event["author_username"] == self.user)
            and event["action_name"] == _ACTION_NAMES.get(given.get("action"), event["action_name"])
            and given.get("after", "") < event["created_at"][:10] < given.get("before", "9")
        ]
        reply = self._page(request, sorted(found, key=lambda event: event["created_at"], reverse=True))
        hidden = {self.project_id(name) for name in self.hidden}
        reply.body = [event for event in reply.body if event["project_id"] not in hidden]
        return reply

    def _page(self, request, items, make=lambda item: item):
        number, size = int(request.query.get("page", 1)), min(100, int(request.query.get("per_page", 20)))
        more = number * size < len(items)
        headers = {"x-next-page": number + 1 if more else ""} if self.page_numbers else {}
        if more and self.links_to:
            query = urlencode(request.lists | {"page": number + 1}, doseq=True)
            headers["link"] = f'<{self.links_to}{request.path}?{query}>; rel="next"'
        return Reply([make(item) for item in items[(number - 1) * size :][:size]], headers=headers)
