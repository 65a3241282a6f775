"""Every cost that ranks the readings of a question. The cheapest reading wins."""

# Linking. Each mention costs something, so that one long phrase beats several short ones.
NAME = 0.06
TABLE = 0.05
TAUGHT = 0.0
IMPLIED = 0.25
WORD = 0.1
VALUE = 0.12
SURE_STYLE = 0.03
UNSURE_STYLE = 0.2
# A filler or a verb says less than any name or value that the same word may be.
FILLER = 0.3
FILLER_PHRASE = 0.15
OPEN_WORD = 0.65
UNKNOWN = 1.0

# How far the words are from the name or value that they link to.
INFLECTED = 0.005
JOINED = 0.02
SYNONYM = 0.15
DERIVED = 0.3
ABBREVIATED = 0.35
TYPO = 0.4
HINTED = 0.45
GAP = 0.04
REORDERED = 0.03
OMITS_UNIT = 0.03
OMITS_GENERIC = 0.1
OMITS_MODIFIER = 0.2
OMITS_HEAD = 0.42
PART_OF_VALUE = 0.5
# A value that is spelled like a word of the grammar: "no", "in", "A".
VALUE_LIKE_GRAMMAR = 0.5
# Links that cost more are not made, and those past LOOSE are told to the user.
WORST_LINK = 0.9
LOOSE = 0.2
# A name or value that costs more than this was not said exactly.
MOST_EXACT = 0.28

# Parsing.
DOUBT = 1.2
JOIN = 0.08
UNRELATED = 2.0
WRONG_OWNER = 0.45
IDLE_WORD = 0.3
IDLE_TABLE = 0.12
GUESS = 0.15
EXTRA_DIMENSION = 0.3
KEY_AS_DIMENSION = 0.05
ODD_TYPE = 0.5
# Of two unrelated tables that fit equally, the one used last wins.
LATER_TABLE = 1e-6

# Across tables, a reading is not trusted past this much guessing, or this much looseness of links.
MOST_GUESSING = 0.4
MOST_LOOSENESS = 0.3

# Readings closer than this tie.
TIE = 0.004
# While a first choice is made around one table, a mention of another costs this much more.
ELSEWHERE = 0.2
