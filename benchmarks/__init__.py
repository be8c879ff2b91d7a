"""Speed and memory measurements. Run them on a quiet machine."""
