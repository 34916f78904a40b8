"""The paper's Figures 4, 5 and 6, each as a table and a plot."""
