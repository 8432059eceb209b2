"""From one image's ballots and decisions to its resulting tags. Nothing here reads or writes."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from tagloom.annotations.ballots import Ballot, model_odds
from tagloom.annotations.rules import Rules
from tagloom.engine.consensus import FEWEST_OPINIONS, YESES, Vote, expected_f1
from tagloom.projects.models import Consensus
from tagloom.projects.tag_rules import TagRules, TagValues


class Result(NamedTuple):
    present: bool | None
    confidence: float
    disputed: bool = False


class Outcome(NamedTuple):
    finished: bool
    submitted: int
    newest_tag_id: int
    results: dict[int, Result]


def counting_ballots(ballots: Sequence[Ballot], rules: Rules) -> list[Ballot]:
    """Submissions from before a reopening, and imported starting tags, give way to new work."""
    votes = [each for each in ballots if each.is_vote and not rules.is_excluded(each.user_id)]
    if not any(each.submission and not each.submission.superseded for each in votes):
        return votes
    return [b for b in votes if (not b.submission.superseded if b.submission else b.user_id)]


def count(
    ballots: Sequence[Ballot],
    decisions: TagValues,
    rules: Rules,
    tags: TagRules,
    *,
    gold: bool = False,
) -> Outcome:
    ballots = counting_ballots(ballots, rules)
    submissions = [each.submission for each in ballots if each.submission]
    results = _tallies(ballots, rules, alone=len(submissions) < 2)
    results |= {tag_id: Result(value, 1.0) for tag_id, value in decisions.items()}
    if tags.parents or tags.groups:
        _obey(results, ballots, decisions, tags)

    project, fresh = rules.project, [each for each in submissions if not each.superseded]
    needed = 1 if gold else project.overlap  # a manager has vouched for gold
    finished = len(fresh) >= needed or any(each.imported for each in fresh)
    if project.adaptive and not finished:
        trusted = sum(each.user_id not in rules.restricted for each in fresh)
        finished = trusted >= FEWEST_OPINIONS and _is_settled(results.values(), project.certainty)
    newest_tag_id = max((each.newest_tag_id for each in submissions), default=0)
    return Outcome(finished, len(fresh), newest_tag_id, results)


def _is_settled(results: Collection[Result], certainty: int) -> bool:
    """One doubtful tag among many sure ones is not worth another person's time."""
    if not any(each.disputed for each in results):
        return True
    kept = [each.confidence for each in results if each.present]
    dropped = [1 - each.confidence for each in results if not each.present]
    return 100 * expected_f1(kept, dropped) >= certainty


def _tallies(ballots: Sequence[Ballot], rules: Rules, *, alone: bool) -> dict[int, Result]:
    if len(ballots) == 1 and not (ballots[0].shown or ballots[0].odds):
        # As in an imported row: nothing tells one yes from another, or one no from another.
        samples = {value: tag for tag, value in ballots[0].answers.items()}
        counted = {value: tally(tag, ballots, rules, alone=alone) for value, tag in samples.items()}
        return {tag: counted[value] for tag, value in ballots[0].answers.items()}
    answered = {tag_id for each in ballots for tag_id in each.answers}
    return {tag: tally(tag, ballots, rules, alone=alone) for tag in answered}


def tally(tag_id: int, ballots: Sequence[Ballot], rules: Rules, *, alone: bool = False) -> Result:
    """Where one person `alone` has submitted, there is no vote: the newest answer stands."""
    votes = [(each, vote) for each in ballots if (vote := each.vote(tag_id)) is not None]
    yeses = sum(vote in YESES for _, vote in votes)
    if rules.project.consensus == Consensus.MAJORITY:
        probability = yeses / len(votes)
    else:
        log_odds = rules.prior.given(model_odds(tag_id, ballots))
        log_odds += sum(rules.weights(each.user_id)[vote] for each, vote in votes)
        probability = (1 + math.tanh(log_odds / 2)) / 2
    divided = 0 < yeses < len(votes)
    if not divided:
        present = yeses > 0
    elif alone:
        answering = (each for each in ballots if tag_id in each.answers)
        present = max(answering, key=lambda each: each.answer_ids.get(tag_id, 0)).answers[tag_id]
    else:
        present = probability > 0.5
    confidence = round(max(probability if present else 1 - probability, 0.5), 3)
    refused = any(vote == Vote.NO for _, vote in votes)
    # A sweep that adds what the one annotator left out is no dispute.
    contested = (divided and refused) if alone else (divided or len(votes) > 1)
    disputed = contested and 100 * confidence < rules.project.certainty
    return Result(present or (False if refused else None), confidence, disputed)


def _obey(
    results: dict[int, Result], ballots: Sequence[Ballot], decisions: TagValues, tags: TagRules
) -> None:
    """Make the results keep the vocabulary's rules, the strongest claims first."""
    decided = {tag_id: place for place, tag_id in enumerate(decisions, 1)}

    def strength(tag_id: int) -> tuple[int, float, int]:
        newest = max((each.answer_ids.get(tag_id, 0) for each in ballots), default=0)
        return decided.get(tag_id, 0), results[tag_id].confidence, newest

    kept: dict[int, bool] = {}  # whether by a decision
    for tag_id in sorted((t for t in results if results[t].present), key=strength, reverse=True):
        line, own = {tag_id, *tags.ancestors(tag_id)}, results[tag_id]
        overruled = any(
            decisions.get(each) is False and decided[each] > decided.get(tag_id, 0) for each in line
        )
        rivals = [kept[rival] for each in line for rival in tags.rivals(each) & kept.keys()]
        if overruled or any(rivals):
            results[tag_id] = Result(None, 1.0)
        elif rivals:
            results[tag_id] = Result(None, 0.5, disputed=True)
        else:
            for each in line - kept.keys():
                kept[each], results[each] = tag_id in decided, own
