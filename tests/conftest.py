from pathlib import Path

import datasets
import evaluate.config
import pytest
import torch
import transformers
from tiny import SCHEMA, make_encoder

from modeling_spare import EventExtractionPipeline
from modeling_spare.cli import main
from modeling_spare.training import start_model

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"

transformers.logging.disable_progress_bar()
torch.set_num_threads(1)
datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = evaluate.config.HF_UPDATE_DOWNLOAD_COUNTS = False


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return make_encoder(tmp_path_factory.mktemp("roberta"), "roberta")


@pytest.fixture(scope="session")
def make_model(encoder):
    """Makes a tiny random model with small windows. Its taggers are pushed to find things."""

    def make(source=encoder, lora_rank=0, schema=SCHEMA, **settings):
        torch.manual_seed(0)
        sizes = {"window_tokens": 48, "context_tokens": 8, "passage_tokens": 128, "graph_size": 8, "selector_size": 8}
        model = start_model(source, schema, lora_rank, **{**sizes, "event_threshold": 0.01, **settings}).model
        if model.detector is not None:
            for tagger in (model.detector.entity_tagger, model.detector.trigger_tagger):
                tagger.emission.bias.data = torch.tensor([1.0, 0.0, -1.0])
            model.detector.trigger_tagger.emission.bias.data[0] = 2.5
        return model.eval()

    return make


@pytest.fixture(scope="session")
def extract(make_model):
    return EventExtractionPipeline(make_model(), precision="fp32", device="cpu")


@pytest.fixture(scope="session")
def checkpoint(extract, tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkpoint")
    extract.model.save_pretrained(folder)
    return folder


@pytest.fixture
def spare(capsys, caplog, checkpoint):
    """Runs the command on the tiny model. Returns its output, or its errors if it is expected to fail."""

    def spare(*arguments, status=0):
        has_model = arguments[0] in ("train", "convert") or "--model" in arguments
        model = [] if has_model else ["--model", checkpoint] + ["--precision", "fp32"] * (arguments[0] != "schema")
        assert main([str(argument) for argument in (*arguments, *model)]) == status
        captured = capsys.readouterr()
        return caplog.text + captured.err + captured.out if status else captured.out

    return spare


@pytest.fixture(scope="session")
def bundled():
    return transformers.pipeline("event-extraction")


@pytest.fixture(scope="session")
def data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the public corpora are not beside this checkout")
    return SHARED_DATA
