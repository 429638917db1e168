"""What the methods share: `Clusterer` and `Model`, one preparation of the rows, and the models of several."""
