"""What must equal Java or Weka to the bit: random numbers, number text, dates, quoting and the order of sums."""
