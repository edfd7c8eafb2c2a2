"""Whether a finding is negated, uncertain, past, hypothetical or someone else's."""
