"""One `datasets` builder for each corpus. Run one as `python -m datasets_scripts.NAME RELEASE OUTPUT`."""
