"""Ranks the changes that the user reviewed, as their own are ranked."""

from engineer_brain.core.records.activity import Activity
from engineer_brain.core.records.findings import CodeReview
from engineer_brain.insight.changes.weights import weight_of_subject


def rank_reviews(reviews: list[CodeReview], activity: Activity) -> dict[CodeReview, int]:
    """Return each review's place, from 1, by the weight of what was reviewed. A trailer's commit shows its files."""
    commits = {commit.hash: commit for commit in activity.reviewed}

    def weight(review: CodeReview) -> float:
        pull = review.pull_request
        return weight_of_subject(pull.title, [commits[hash] for hash in pull.commits if hash in commits])

    return {review: place for place, review in enumerate(sorted(reviews, key=weight, reverse=True), 1)}
