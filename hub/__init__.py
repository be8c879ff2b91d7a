"""Publishing: scripts, an Inference Endpoints handler and a Space. Run a script as `python -m hub.NAME`."""
