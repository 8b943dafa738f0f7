"""The significance levels. Every test uses one of these."""

# For keeping a column: wrongly losing one costs more than a spare one does.
LENIENT = 0.2
# For an interval, and for a test that only confirms what a stricter one has found.
ORDINARY = 0.05
# For one comparison that a finding rests on.
STRICT = 0.01
# For a search of a whole table, once corrected for all that it tried.
PER_TABLE = 0.001
# For one of a table's many columns, where no such correction is made.
PER_COLUMN = 1e-6
