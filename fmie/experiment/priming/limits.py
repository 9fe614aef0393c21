"""What it takes to speak of a peak or of priming. Light to import, for the summary."""

FEWEST_REPLICATES = 20
"""With fewer, neither half of the replicates can show its own error, and no peak is measured."""
MOST_ONSETS = 16
"""With more moments of use or change than this, a run has no few peaks to speak of."""
LEAST_RISE = 1.1
"""The smallest ratio of needs that is called a rise."""
