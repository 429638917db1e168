"""Data whose names a plotting library might take for markup."""

NAMES = ["$x_1$ & $y$", "<b>bold</b> %{x}"]
LABELS = ["_hidden", "$a^$", "</script><i>&amp;", "<a href=x>link</a>"]
KIND = "<u>kind</u>"


def write_awkward(folder):
    rows = "".join(f"{row},{'?' if row == 3 else row * row % 7},'{LABELS[row % 4]}'\n" for row in range(12))
    labels = ",".join(f"'{label}'" for label in LABELS)
    attributes = "".join(f"@attribute '{name}' numeric\n" for name in NAMES) + f"@attribute '{KIND}' {{{labels}}}\n"
    path = folder / "awkward.arff"
    path.write_text(f"@relation '</title><h1>$r$'\n{attributes}@data\n{rows}", "utf-8")
    return path
