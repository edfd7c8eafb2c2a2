"""Taggers trained on gold. torch is imported only when one is trained or opened."""
