from .burrell.closed_forms import equation_10 as equation_10
from .burrell.closed_forms import equation_11 as equation_11
from .burrell.estimate import need as need
from .burrell.estimate import need_many as need_many
from .burrell.estimate import posterior as posterior
from .burrell.sampler import sample_need as sample_need
from .errors import InputError as InputError
