"""The classifier of a fitted dictionary: it pools candidates, loose ones included, and keeps the likely."""
