"""Answer ranking by the Jeopardy model (Wang, Smith and Mitamura 2007), and a newer ensemble."""
