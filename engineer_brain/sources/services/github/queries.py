"""Every GraphQL query that is sent to GitHub. The tests run each against GitHub's published schema."""

TEAM_NAME = "... on Team { combinedSlug }"

_PAGE_INFO = "pageInfo { hasNextPage endCursor }"
_REVIEWER = f"requestedReviewer {{ __typename ... on Actor {{ login }} {TEAM_NAME} }}"

_BASIC_FIELDS = """
    id number title url state isDraft createdAt updatedAt closedAt headRefName
    author { login }
    repository { nameWithOwner url }
"""
_STATUS_FIELDS = f"""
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
_DESCRIPTION_FIELDS = "body totalCommentsCount labels(first: 20) { nodes { name } }"
_COMMITS = f"{{ {_PAGE_INFO} nodes {{ commit {{ oid }} }} }}"
_REVIEWS = f"{{ {_PAGE_INFO} nodes {{ state submittedAt }} }}"
_RELEASES = f"{{ {_PAGE_INFO} nodes {{ tagName url isDraft publishedAt author {{ login }} }} }}"
_NEWEST_FIRST = "orderBy: {field: CREATED_AT, direction: DESC}"
_REPOSITORY_FIELDS = f"id nameWithOwner url pushedAt releases(first: 20, {_NEWEST_FIRST}) {_RELEASES}"


def _search_query(name: str, fields: str, variables: str = "") -> str:
    """Return a query for one page of a search for pull requests, with `fields` beside the basic ones."""
    return f"""query {name}($search: String!, $first: Int!, $after: String{variables}) {{
        search(type: ISSUE, query: $search, first: $first, after: $after) {{
            issueCount {_PAGE_INFO}
            nodes {{ ... on PullRequest {{ {_BASIC_FIELDS} {fields} }} }}
        }}
    }}"""


def _next_page_query(name: str, kind: str, field: str, variables: str = "") -> str:
    """Return a query for a further page of `field`, in one node of the type `kind`."""
    return f"""query {name}($id: ID!, $first: Int!, $after: String{variables}) {{
        node(id: $id) {{ ... on {kind} {{ {field} }} }}
    }}"""


VIEWER = "query Viewer { viewer { login } }"
AUTHORED = _search_query(
    "Authored",
    f"{_STATUS_FIELDS} {_DESCRIPTION_FIELDS} headRefOid mergeCommit {{ oid }} commits(first: 100) {_COMMITS}",
)
REQUESTED = _search_query("Requested", _STATUS_FIELDS)
REVIEWED = _search_query("Reviewed", f"reviews(author: $login, first: 100) {_REVIEWS}", ", $login: String!")
REPOSITORIES = f"""query Repositories($first: Int!, $after: String) {{
    viewer {{
        repositoriesContributedTo(
            first: $first, after: $after, includeUserRepositories: true,
            contributionTypes: [COMMIT, PULL_REQUEST, PULL_REQUEST_REVIEW, REPOSITORY],
            orderBy: {{field: PUSHED_AT, direction: DESC}}
        ) {{
            {_PAGE_INFO}
            nodes {{ {_REPOSITORY_FIELDS} }}
        }}
    }}
}}"""
REPOSITORIES_OF_PULLS = _search_query("RepositoriesOfPulls", f"repository {{ {_REPOSITORY_FIELDS} }}")
MORE_COMMITS = _next_page_query("MoreCommits", "PullRequest", f"commits(first: $first, after: $after) {_COMMITS}")
MORE_REVIEWS = _next_page_query(
    "MoreReviews",
    "PullRequest",
    f"reviews(author: $login, first: $first, after: $after) {_REVIEWS}",
    ", $login: String!",
)
MORE_RELEASES = _next_page_query(
    "MoreReleases", "Repository", f"releases(first: $first, after: $after, {_NEWEST_FIRST}) {_RELEASES}"
)
