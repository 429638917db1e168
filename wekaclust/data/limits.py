"""The limits on an input file. They lie far above real use, and keep a wrong file from exhausting the machine."""

MOST_ATTRIBUTES = 500_000
LONGEST_LINE = 32_000_000  # bytes
# A gzip file may expand to the larger of these two, memory permitting.
ALWAYS_UNPACKED = 256_000_000
MOST_EXPANSION = 250
