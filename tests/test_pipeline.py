"""The pipeline's mechanics, on a tiny random model."""

import itertools
import json
import random
from concurrent.futures import ThreadPoolExecutor

import datasets
import pytest
import torch
from tiny import assert_same_events, given, make_document
from transformers import AutoModel, pipeline

from modeling_spare import EventExtractionPipeline, InputError
from modeling_spare.fast_linear import has_onednn
from modeling_spare.pipeline_spare import CPU_BATCH_TOKENS

TEXTS = [make_document(seed, size)["text"] for seed, size in enumerate([1, 40, 2, 1, 9, 3])]


def spans(events):
    return [span for event in events for span in (event["trigger"], *event["arguments"]) if span]


def test_one_result_for_each_input(extract):
    text = "Militants shelled the town."
    assert extract([text, "", " \n"]) == [extract(text), [], []]
    assert extract("") == extract([]) == extract("\u200b") == []


def test_results_are_plain_python_in_text_order(extract):
    events = extract(TEXTS[1])
    assert json.loads(json.dumps(events)) == events
    assert list(events[0]) == ["event_type", "score", "trigger", "arguments"]
    assert list(events[0]["arguments"][0]) == ["role", "word", "start", "end", "score"]
    starts = [event["trigger"]["start"] for event in events]
    assert starts == sorted(set(starts))


def test_collections_are_answered_in_kind(extract):
    expected, table = extract(TEXTS), datasets.Dataset.from_dict({"text": TEXTS})
    assert extract(tuple(TEXTS)) == extract(table["text"]) == extract(table) == expected
    assert list(extract(text for text in TEXTS)) == expected


def test_a_generator_streams(extract):
    endless = itertools.repeat({"text": TEXTS[1], "events": [{"event_type": "Weather.Rain"}]})
    assert next(extract(endless)) == extract(next(endless))


@pytest.mark.parametrize("batch_size", [1, 2, 6, None])
def test_batching_changes_no_event(extract, batch_size):
    for together, text in zip(extract(TEXTS, batch_size=batch_size), TEXTS, strict=True):
        assert_same_events(together, extract(text))


def test_the_pipeline_works_inside_datasets_map(make_model):
    extract = EventExtractionPipeline(make_model())
    expected = extract(TEXTS)
    table = datasets.Dataset.from_dict({"text": TEXTS})
    assert list(table.map(lambda rows: {"events": extract(rows["text"])}, batched=True)["events"]) == expected


@pytest.mark.parametrize("precision", ["bf16", "int8"])
def test_reduced_precision_stays_near_fp32(extract, precision):
    if precision == "int8" and not has_onednn(extract.device):
        pytest.skip("int8 needs an x86 processor")
    inputs = extract.spare_processor(given(make_document(1, 12)))
    fast = EventExtractionPipeline(extract.model, precision=precision, device="cpu")
    exact, reduced = (one.run_model(inputs).span_logits for one in (extract, fast))
    assert 0 < (exact - reduced).abs().max() < 0.3


def test_threads_share_a_pipeline(make_model, extract):
    fresh = EventExtractionPipeline(make_model(), precision="fp32")
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(fresh, TEXTS * 3)) == [extract(text) for text in TEXTS] * 3


def test_given_events_come_back_exactly_and_in_order(extract):
    document = make_document(5, 30)
    events = [*reversed(document["events"]), document["events"][0]]
    events.append({"event_type": "Weather.Rain", "trigger": {"word": "he", "start": 1, "end": 3}})
    result = extract({"text": document["text"], "events": events})
    assert [(e["event_type"], e["trigger"]) for e in result] == [(e["event_type"], e["trigger"]) for e in events]
    assert_same_events(result[:-2][::-1][5:], extract(given(document))[5:])
    assert extract({"text": document["text"], "events": []}) == []


def test_each_input_of_a_batch_gets_its_own_types(extract):
    roles = {"Conflict.Attack": {"Attacker", "Target", "Place"}, "Justice.Arrest": {"Jailer", "Detainee"}}
    inputs = [{"text": TEXTS[4], "events": [{"event_type": name}]} for name in roles]
    *results, detected = extract([*inputs, TEXTS[4]], argument_threshold=0.01)
    assert_same_events(detected, extract(TEXTS[4], argument_threshold=0.01))
    for [event], name in zip(results, roles, strict=True):
        assert (event["event_type"], event["trigger"]) == (name, None)
        assert {argument["role"] for argument in event["arguments"]} == roles[name]


def test_a_given_event_in_an_empty_text_has_no_arguments(extract):
    [event] = extract({"text": "", "events": [{"event_type": "Justice.Arrest"}]})
    assert event == {"event_type": "Justice.Arrest", "score": 1.0, "trigger": None, "arguments": []}


def test_hundreds_of_events_fit_in_one_window(extract):
    events = [{"event_type": "Justice.Arrest", "trigger": {"start": 0, "end": 4}}] * 300
    assert len(extract({"text": "Then Tam left.", "events": events})) == 300


@pytest.mark.parametrize("seed", range(8))
def test_offsets_are_exact_in_any_script(extract, seed):
    pieces = [
        "Mara",
        "e\u0301",
        "👩‍🚒",
        "東京",
        "İ",
        " ",
        " ",
        "\r\n",
        "\t",
        ". ",
        "<s>",
        "\xa0",
        "ﬁre",
        "\ud83d",
        "\0",
    ]
    text = "".join(random.Random(seed).choices(pieces, k=120))
    found = spans(extract(text, argument_threshold=0.01))
    assert found
    for span in found:
        assert text[span["start"] : span["end"]] == span["word"] == span["word"].strip() != ""


def test_a_huge_text_without_punctuation_runs_in_small_batches(make_model):
    extract = EventExtractionPipeline(make_model(event_threshold=0.999), precision="fp32")
    run_model, sizes, words = extract.run_model, [], []

    def counting(inputs, threshold):
        sizes.append(len(inputs["text"].input_ids))
        words.append(len(inputs["text"].core_words))
        return run_model(inputs, threshold)

    extract.run_model = counting
    assert len(extract(["Tam left"] * 15 + ["police attacked " * 25_000] + ["Tam left"] * 16)) == 32
    assert sum(words) == 50_000 + 31 * 2
    assert max(sizes) <= CPU_BATCH_TOKENS and sum(sizes) < 1.5 * 50_000


def test_thresholds_and_type_filters_only_remove_events(extract):
    events = extract(TEXTS[1])
    middle = sorted(event["score"] for event in events)[len(events) // 2]
    assert extract(TEXTS[1], threshold=middle) == [event for event in events if event["score"] >= middle]
    name = events[0]["event_type"]
    assert extract(TEXTS[1], event_types=[name]) == [event for event in events if event["event_type"] == name]
    assert not any(event["arguments"] for event in extract(TEXTS[1], argument_threshold=1))


@pytest.mark.parametrize("precision", ["fp32", "bf16", "auto"])
def test_a_model_in_bf16_works(checkpoint, precision):
    loaded = AutoModel.from_pretrained(checkpoint, dtype=torch.bfloat16)
    assert loaded.detector.trigger_tagger.crf.transitions.dtype == torch.float32
    for model in (loaded, AutoModel.from_pretrained(checkpoint).bfloat16()):
        assert spans(pipeline("event-extraction", model=model, precision=precision)(TEXTS[4]))


def test_the_pipeline_follows_its_model_and_leaves_it_exact(make_model):
    model = make_model()
    extract = EventExtractionPipeline(model, precision="bf16")
    before = extract(TEXTS[4])
    assert {parameter.dtype for parameter in model.parameters()} == {torch.float32}
    with torch.no_grad():
        model.encoder.encoder.layer[0].output.dense.weight.neg_()
    assert extract(TEXTS[4]) == EventExtractionPipeline(model, precision="bf16")(TEXTS[4]) != before


@pytest.mark.parametrize(
    ("item", "message"),
    [
        (None, 'input 1: expected a string or a dict with "text", got None'),
        (7, "input 1: .* got int 7"),
        (b"Tam", "input 1: .* got bytes"),
        ({"text": "a", "events": [{"event_type": "arest"}]}, r"input 1, events\[0\]: .*types are Justice.Arrest"),
        (
            {"text": "a", "events": [{"event_type": "Justice.Arrest", "trigger": {"start": 0, "end": 9}}]},
            r"input 1, events\[0\].trigger: span 0:9 is empty or outside the text.*Give offsets",
        ),
    ],
)
def test_bad_inputs_are_named(extract, item, message):
    with pytest.raises(InputError, match=message):
        extract(["Fine.", item])
    with pytest.raises(InputError, match="the input"):
        extract(item)
    stream = extract(iter([TEXTS[0], item]))
    assert next(stream) == extract(TEXTS[0])


@pytest.mark.parametrize("option", [{"threshold": 50}, {"batch_size": 0}, {"event_types": ["x"]}, {"treshold": 0.5}])
def test_bad_options_are_refused(extract, option):
    with pytest.raises(InputError, match=next(iter(option))):
        extract("Tam left.", **option)


def test_a_model_without_a_detector_asks_for_events(make_model):
    with pytest.raises(InputError, match="not trained to detect"):
        EventExtractionPipeline(make_model(detects="nothing"))("Tam left.")
