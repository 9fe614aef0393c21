from .tables import calibration_table as calibration_table
from .tables import score_table as score_table
from .wording import score_sentences as score_sentences
