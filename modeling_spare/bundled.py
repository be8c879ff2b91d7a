"""The trained models that ship in the package."""

from pathlib import Path

_FOLDER = Path(__file__).parent / "pretrained"
BUNDLED_MODELS = {name: str(_FOLDER / name) for name in ("wikievents-base", "wikievents-large")}
DEFAULT_MODEL, LARGE_MODEL = BUNDLED_MODELS.values()


def locate_model(model: str) -> str:
    """The folder of a bundled model's name. Anything else is left as it is, and so is a user's model of that name."""
    return model if Path(model, "config.json").is_file() else BUNDLED_MODELS.get(model, model)
