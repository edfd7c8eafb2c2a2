"""What a word's spelling says of its kind, as bits. They decide how strictly it is matched."""

SYMBOL = 1  # Has a digit, or a capital after its first letter.
SHOUTED = 2  # A long word in capitals, which in a text may be just a heading.
HOMOGRAPH = 4  # A symbol that in lower case is an English word: "WAS", "malE".
FORMULA = 8  # Reads as element symbols and counts: "CO2", "Co2".
COMPOUND = 16  # A formula that its mixed case gives away: "NaCl", "HCl".
ION = 32  # One element with an optional count, as stands before a charge: "Ca2", "Na".
CONJUNCTION = 64
FUNCTION = 128
LOWER_WORD = 256  # All lower-case letters.
ACRONYM = 512  # A symbol of letters alone.
TINY = 1024  # Up to three letters with a capital, and no English word.
PARTICIPLE = 2048
CAPITALS = 4096  # Has a capital, and no letter in lower case.
LINK = 8192  # Only links the words of a term, as "of" and "the" do.
TYPO = 16384  # Was read as a word that it differs from by one letter.
MODIFIER = 32768  # Ends as an adjective or adverb does.
KNOWN = 1 << 16  # A word of the language, in whatever case.
LOOSE_LINK = 1 << 17  # A link that may relate two words in any way, as "in" and "were" do and "of" does not.
STATE = 1 << 18  # Ends as the noun for a state or a process does: "hypoplasia", "division".
PROCESS = 1 << 19  # A state that a verb names too, as "division" is.
QUALIFIER = 1 << 20  # Says which side or how much.
GREEK = 1 << 21  # The name of a Greek letter.
