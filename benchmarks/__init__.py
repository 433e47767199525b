"""Speed as ratios, each measured side by side with its baseline in one run."""
