"""NP chunking by M-estimation (Smith, Vail and Lafferty 2007), and its baselines."""
