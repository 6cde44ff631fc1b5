"""The neural systems: `ndp`, and the baselines `ncp` and `ed`.

`tables`, `gold` and `vocabulary` turn examples into the arrays of `neural`, and `corpus` does so for a training set.
`plan_search` and `text_search` are the two stages of decoding, over the one search in `beam`; `writer` joins them.
"""

import os

# Read when torch is loaded. OpenMP's default is to spin for long, which stalls small operations on a busy machine.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")
