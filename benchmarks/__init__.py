"""Speed and memory against Weka and the libraries, measured in turn in one run. See docs/performance.md."""
