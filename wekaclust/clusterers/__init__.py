"""The methods: one file or one folder for each."""
