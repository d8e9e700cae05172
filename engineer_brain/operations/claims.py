"""The dashboard's expertise page: each level, how it moved, and the evidence for it."""

from dataclasses import dataclass, field
from datetime import date

from engineer_brain.core.errors import InputError
from engineer_brain.core.text.escaping import markdown, one_line
from engineer_brain.core.text.wording import excerpt
from engineer_brain.insight.conventions.mining import mine_conventions
from engineer_brain.insight.expertise.checkpoints import Checkpoint
from engineer_brain.insight.expertise.claims import Citation, ExpertiseClaim, build_claims, cite_commits
from engineer_brain.insight.expertise.evidence import gather_reviews
from engineer_brain.insight.expertise.explanation import LevelRule, TopicAnswer, answer_for_topic
from engineer_brain.operations.survey import Coverage, Survey
from engineer_brain.operations.why import explain_topic


@dataclass(frozen=True)
class ExpertiseClaims:
    today: date
    checkpoints: list[Checkpoint]
    claims: list[ExpertiseClaim]
    """A claim for each topic, best proven first."""
    rule: LevelRule
    coverage: Coverage
    conventions: dict[str, str] = field(default_factory=dict)
    """Each repository's conventions, as a Markdown list in the words of BRAIN.md."""

    def claim_about(self, kind: str, name: str) -> ExpertiseClaim:
        """Return the claim about one topic."""
        for claim in self.claims:
            if claim.topic == (kind, name):
                return claim
        raise InputError(f"Your profile claims nothing about '{excerpt(name)}'.", "Refresh the page.")


def list_claims(survey: Survey) -> ExpertiseClaims:
    run = survey.run
    checkpoints, claims = build_claims(survey.evidence, survey.activity, run.settings)
    rule = LevelRule.of(run.settings.thresholds)
    return ExpertiseClaims(run.as_of.date(), checkpoints, claims, rule, survey.coverage, _word_conventions(survey))


def _word_conventions(survey: Survey) -> dict[str, str]:
    lists = {}
    for repo, found in mine_conventions(survey.activity, survey.run.settings).items():
        text = survey.run.templates.render("brain/conventions.md.j2", conventions={repo: found})
        lists[repo] = text.replace(f"- **{markdown(one_line(repo))}:** ", "- ")
    return lists


def cite_claim(survey: Survey, claim: ExpertiseClaim, limit: int | None) -> list[Citation]:
    """Return the commits behind a claim, newest first."""
    return cite_commits(survey.evidence[claim.topic][:limit], survey.activity)


def count_set_aside(survey: Survey, claim: ExpertiseClaim) -> dict[str, int]:
    """Return the number of commits that bear on a claim and prove nothing, by reason."""
    return answer_for_topic(claim.topic, [], [], survey.activity, survey.run.settings).set_aside


def explain_claim(survey: Survey, claim: ExpertiseClaim) -> TopicAnswer:
    """Return what `why` answers for a claim, without a scan of its own."""
    reviews = gather_reviews(survey.activity).get(claim.topic, [])
    return explain_topic(survey.run, survey.activity, claim.topic, survey.evidence[claim.topic], reviews)
