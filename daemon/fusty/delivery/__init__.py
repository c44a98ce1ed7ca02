"""From findings to a nudge: policy, wording, queue and desktop."""
