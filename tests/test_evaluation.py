import random

import evaluate
import pytest
from scipy.special import expit, logit
from tiny import make_document

from modeling_spare import InputError
from modeling_spare.evaluation import calibration, evaluate_model, metric, score_predictions
from modeling_spare.evaluation.breakdowns import break_down
from modeling_spare.evaluation.outcomes import Outcome
from modeling_spare.evaluation.protocols import compare_documents
from modeling_spare.evaluation.scores import Counts, calibration_error, f1_interval, reliability

TEXT = "a b c d e f a h"


def span(index):
    return {"word": TEXT[2 * index], "start": 2 * index, "end": 2 * index + 1}


def event(name, trigger, *arguments):
    trigger = None if trigger is None else span(trigger)
    return {"event_type": name, "trigger": trigger, "arguments": [{"role": r, **span(i)} for r, i in arguments]}


def documents(events):
    return [{"id": "x", "text": TEXT, "events": events}]


def counts(predicted, gold):
    scores = score_predictions(documents(predicted), documents(gold))
    return {name: (round(s["recall"] * s["support"]), s["predicted"], s["support"]) for name, s in scores.items()}


def test_repeats_are_counted_as_published_work_does():
    gold = [event("A", 1, ("R", 0), ("R", 0), ("S", 0), ("S", 3))]
    result = counts([event("A", 1, ("R", 0), ("R", 0), ("R", 3), ("S", 5))], gold)
    assert (result["arg_c"], result["arg_i"]) == ((1, 3, 4), (2, 3, 2))


def test_an_argument_needs_the_right_trigger_and_type():
    gold = [event("A", 1, ("R", 0)), event("A", 3, ("R", 2)), event("B", 5, ("R", 4))]
    result = counts([event("A", 1, ("R", 0)), event("B", 3, ("R", 2)), event("B", 7, ("R", 4))], gold)
    assert result == {
        "event_type": (2, 2, 2),
        "trigger_i": (2, 3, 3),
        "trigger_c": (1, 3, 3),
        "arg_i": (1, 3, 3),
        "arg_c": (1, 3, 3),
    }


def test_events_on_one_trigger_are_scored_one_by_one():
    gold = [event("A", 1, ("R", 0)), event("A", 1, ("R", 2))]
    assert counts([event("A", 1, ("R", 0), ("R", 2)), event("A", 1)], gold)["arg_c"] == (1, 2, 2)


def test_without_triggers_a_types_arguments_are_compared_by_their_words():
    gold = [event("A", 1, ("R", 0)), event("A", 3, ("R", 2), ("R", 6))]
    assert counts([event("A", None, ("R", 6))], gold) == {
        "event_type": (1, 1, 1),
        "arg_i": (1, 1, 2),
        "arg_c": (1, 1, 2),
    }


def test_scores_come_by_type_role_and_distance():
    gold = documents([event("A", 1, ("R", 0), ("S", 2)), event("B", 1, ("R", 7))])
    predicted = documents([event("A", 1, ("R", 0))])
    scores = score_predictions(predicted, gold)["arg_c"]
    assert scores["by_role"]["R"] == {"precision": 1, "recall": 0.5, "f1": 2 / 3, "support": 2, "predicted": 1}
    assert [scores["by_type"][name]["f1"] for name in "AB"] == [2 / 3, 0]
    groups = break_down(compare_documents(predicted, gold), "Words from the trigger to the argument")
    assert {label: group.f1 for label, group in groups.items()} == {"-4 to -1": 1, "0 to 4": 0, "5 to 10": 0}


def test_predictions_must_be_of_the_gold_documents():
    with pytest.raises(InputError, match="'x' is not among the predictions"):
        score_predictions([], documents([]))
    with pytest.raises(InputError, match="another text"):
        score_predictions([{"id": "x", "text": "b", "events": []}], documents([]))
    with pytest.raises(InputError, match="2 gold documents have the id 'x'"):
        score_predictions(documents([]), documents([]) * 2)


def test_gold_of_a_type_that_the_model_lacks_is_missed(extract):
    scores = evaluate_model(extract, documents([event("Unknown", 1, ("R", 0))]))
    for protocol in ("triggers_given", "end_to_end"):
        assert scores[protocol]["arg_c"]["by_type"]["Unknown"]["support"] == 1


def test_incomplete_documents_are_not_scored_end_to_end(extract):
    assert list(evaluate_model(extract, [{**make_document(0), "events_complete": False}])) == ["triggers_given"]


def test_the_evaluate_metric_gives_the_same_scores():
    gold = [event("A", 1, ("R", 0), ("S", 2))]
    for predicted in ([event("A", 1, ("R", 0))], [event("A", None, ("R", 0)), event("B", None)], []):
        expected = score_predictions(documents(predicted), documents(gold))
        assert metric.EventMetric().compute(predictions=[predicted], references=[gold]) == expected
    assert evaluate.load(metric.__file__).compute(predictions=[gold], references=[gold])["arg_c"]["f1"] == 1


def test_calibration_undoes_overconfidence():
    rng = random.Random(0)
    truths = [rng.uniform(0.1, 0.9) for _ in range(4000)]
    outcomes = [Outcome("arg_c", True, rng.random() < p, {}, None, expit(2 * logit(p) + 1)) for p in truths]
    (slope, intercept), _ = calibration._fit(outcomes)
    assert (slope, intercept) == pytest.approx((0.5, -0.5), abs=0.08)
    fitted = [outcome._replace(score=expit(slope * logit(outcome.score) + intercept)) for outcome in outcomes]
    assert calibration_error(reliability(fitted)) < 0.03 < 0.1 < calibration_error(reliability(outcomes))


def test_an_interval_against_a_baseline_is_paired_by_document():
    baseline = [Counts(correct, 10, 10) for correct in range(10)]
    better = [Counts(correct + 1, 10, 10) for correct in range(10)]
    assert f1_interval(better)[0] < f1_interval(baseline)[1]
    assert f1_interval(better, baseline) == pytest.approx([0.1, 0.1])
