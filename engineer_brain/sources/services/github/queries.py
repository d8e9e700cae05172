"""Every query that is sent. The tests run each against GitHub's published schema."""

TEAM_NAME = "... on Team { combinedSlug }"

_PAGE = "pageInfo { hasNextPage endCursor }"
_REVIEWER = f"requestedReviewer {{ __typename ... on Actor {{ login }} {TEAM_NAME} }}"

_BASICS = """
    id number title url state isDraft createdAt updatedAt closedAt headRefName
    author { login }
    repository { nameWithOwner url }
"""
_STANDING = f"""
    additions deletions changedFiles reviewDecision
    head: commits(last: 1) {{ nodes {{ commit {{ statusCheckRollup {{ state }} }} }} }}
    reviewRequests(first: 100) {{ nodes {{ {_REVIEWER} }} }}
    latestOpinionatedReviews(first: 100) {{ nodes {{ state author {{ login }} }} }}
    timelineItems(last: 100, itemTypes: [REVIEW_REQUESTED_EVENT, READY_FOR_REVIEW_EVENT]) {{
        nodes {{
            __typename
            ... on ReviewRequestedEvent {{ createdAt {_REVIEWER} }}
            ... on ReadyForReviewEvent {{ createdAt }}
        }}
    }}
"""
_COMMITS = f"{{ {_PAGE} nodes {{ commit {{ oid }} }} }}"
_REVIEWS = f"{{ {_PAGE} nodes {{ state submittedAt }} }}"
_RELEASES = f"{{ {_PAGE} nodes {{ tagName url isDraft publishedAt author {{ login }} }} }}"
_NEWEST = "orderBy: {field: CREATED_AT, direction: DESC}"


def _search(name: str, fields: str, variables: str = "") -> str:
    return f"""query {name}($search: String!, $first: Int!, $after: String{variables}) {{
        search(type: ISSUE, query: $search, first: $first, after: $after) {{
            issueCount {_PAGE}
            nodes {{ ... on PullRequest {{ {_BASICS} {fields} }} }}
        }}
    }}"""


def _more(name: str, kind: str, field: str, variables: str = "") -> str:
    return f"""query {name}($id: ID!, $first: Int!, $after: String{variables}) {{
        node(id: $id) {{ ... on {kind} {{ {field} }} }}
    }}"""


VIEWER = "query Viewer { viewer { login } }"
AUTHORED = _search("Authored", f"{_STANDING} headRefOid mergeCommit {{ oid }} commits(first: 100) {_COMMITS}")
REQUESTED = _search("Requested", _STANDING)
REVIEWED = _search("Reviewed", f"reviews(author: $login, first: 100) {_REVIEWS}", ", $login: String!")
REPOSITORIES = f"""query Repositories($first: Int!, $after: String) {{
    viewer {{
        repositoriesContributedTo(
            first: $first, after: $after, includeUserRepositories: true,
            contributionTypes: [COMMIT, PULL_REQUEST, PULL_REQUEST_REVIEW, REPOSITORY],
            orderBy: {{field: PUSHED_AT, direction: DESC}}
        ) {{
            {_PAGE}
            nodes {{ id nameWithOwner url pushedAt releases(first: 20, {_NEWEST}) {_RELEASES} }}
        }}
    }}
}}"""
MORE_COMMITS = _more("MoreCommits", "PullRequest", f"commits(first: $first, after: $after) {_COMMITS}")
MORE_REVIEWS = _more(
    "MoreReviews",
    "PullRequest",
    f"reviews(author: $login, first: $first, after: $after) {_REVIEWS}",
    ", $login: String!",
)
MORE_RELEASES = _more("MoreReleases", "Repository", f"releases(first: $first, after: $after, {_NEWEST}) {_RELEASES}")
