from .wording import calibration_table as calibration_table
from .wording import score_sentences as score_sentences
from .wording import score_table as score_table
