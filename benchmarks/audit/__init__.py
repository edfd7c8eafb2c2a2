"""What a few verdicts on an audit gain, with the gold playing the curator."""
